import pytest

from recto_train.resuming import kept_as_json, written_whole


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "checkpoint.pt"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), written_whole(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"


def test_a_kept_value_is_not_computed_again(tmp_path):
    assert kept_as_json(tmp_path / "score.json", lambda: 1) == 1
    assert kept_as_json(tmp_path / "score.json", lambda: 2) == 1
