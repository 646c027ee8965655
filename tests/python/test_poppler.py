"""Poppler as another process: its faults, its lifetime and how often it is started."""

import json
import os
import resource
import select
import shutil
import subprocess
import sys

import pytest
from image_files import pdf

SQUARE = b"2 2 8 8 re f"


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book.pdf").write_bytes(pdf([SQUARE] * 2))
    return tmp_path / "book.pdf"


def replacing(folder, name, script):
    """An environment in which the script stands in for a program, which it knows as $real."""
    (folder / name).write_text(f"#!/bin/sh\nreal={shutil.which(name)}\n{script}\n")
    (folder / name).chmod(0o755)
    return os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}


def layout(program, path, *options, **how):
    command = [program, "layout", "--json", *options, path]
    result = subprocess.run(command, capture_output=True, text=True, **how)
    return result.returncode, list(map(json.loads, result.stdout.splitlines())), result.stderr


@pytest.mark.parametrize("name", ["pdfinfo", "pdftoppm"])
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("kill -KILL $$", "Killed"),
        ("exit 143", "Terminated"),
        ("kill -XCPU $$", "CPU time limit"),
        ("echo 'Out of memory' >&2; kill -ABRT $$", "not enough memory"),
        ("echo 'error while loading shared libraries' >&2; exit 127", "shared libraries"),
        ("kill -SEGV $$", "does not work"),
        ("exit 0", "does not work"),
    ],
)
def test_a_fault_of_poppler_stops_the_job(program, book, name, script, cause):
    status, records, messages = layout(program, book, env=replacing(book.parent, name, script))
    assert (status, records) == (2, [])
    assert cause in messages


def test_a_missing_poppler_stops_the_job(program, book):
    status, records, messages = layout(program, book, env={"PATH": str(book.parent)})
    assert (status, records) == (2, [])
    assert "poppler-utils" in messages


def test_a_page_that_crashes_a_sound_poppler_gets_the_error(program, book):
    env = replacing(book.parent, "pdftoppm", '[ "$2" = 1 ] && kill -SEGV $$; exec $real "$@"')
    status, records, _ = layout(program, book, env=env)
    assert status == 1
    assert "crashed" in records[0]["error"]
    assert "label" in records[1]


def test_a_limit_on_file_size_does_not_touch_poppler(program, book):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert layout(program, book, preexec_fn=limit)[:2] == (0, layout(program, book)[1])


def test_no_limit_on_open_files_becomes_the_error_of_a_page(program, book):
    statuses = set()
    for count in range(5, 16):

        def limit(count=count):
            resource.setrlimit(resource.RLIMIT_NOFILE, (count, count))

        statuses.add(layout(program, book, "--threads", "1", preexec_fn=limit)[0])
    assert statuses == {0, 2}


def test_a_hung_poppler_does_not_outlive_a_killed_recto(program, book):
    os.mkfifo(book.parent / "pipe")
    # It takes in some output first, by which time recto has finished starting it.
    script = f"head -c 200000 /dev/zero >&2; sleep 100 > {book.parent}/pipe"
    env = replacing(book.parent, "pdfinfo", script)
    with (
        subprocess.Popen([program, "layout", book], env=env) as job,
        (book.parent / "pipe").open() as pipe,
    ):
        job.kill()
        assert select.select([pipe], [], [], 30)[0] == [pipe]


def test_a_long_book_is_opened_a_bounded_number_of_times(program, tmp_path):
    contents = [b"/Absent Do" if page == 300 else SQUARE for page in range(1, 513)]
    (tmp_path / "book.pdf").write_bytes(pdf(contents))
    env = replacing(tmp_path, "pdftoppm", f'echo >> {tmp_path}/starts; exec $real "$@"')
    _, records, _ = layout(program, tmp_path / "book.pdf", "--threads", "2", env=env)
    assert [record["page"] for record in records if "error" in record] == [300]
    assert len(records) == 512
    assert len((tmp_path / "starts").read_text()) < 128


def test_pdf_in_a_host_with_a_decimal_comma(book, tmp_path):
    command = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"]
    subprocess.run(command, check=True)
    book.write_bytes(pdf([SQUARE], "/MediaBox[0 0 24.24 12.24]/UserUnit 1.001"))
    script = f"""
import locale
from recto import _native
locale.setlocale(locale.LC_NUMERIC, "de_DE")
print(locale.str(0.5), _native.read_pages({str(book)!r})[0].shape)
"""
    env = os.environ | {"LOCPATH": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    output = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    assert output == "0,5 (52, 102, 3)\n"
