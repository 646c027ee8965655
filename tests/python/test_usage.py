"""The manual page and the completion scripts, as man and the shells take them."""

import re
import subprocess

import pytest


def output_of(*command, **options):
    done = subprocess.run(command, check=True, capture_output=True, text=True, **options)
    assert done.stderr == ""
    return done.stdout


def test_the_manual_has_every_option_that_help_lists(program):
    page = output_of(program, "manual")
    text = output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou", input=page)
    commands = re.findall(r"^  (\w+)  ", output_of(program, "--help"), re.MULTILINE)
    assert {"formula", "explain"} < set(commands)
    sections = dict(re.findall(r"^   (\w+)\n((?:(?:    .*)?\n)*)", text, re.MULTILINE))
    for command in commands:
        options = set(re.findall(r"--[\w-]+", output_of(program, command, "--help")))
        assert options - {"--help"} <= set(re.findall(r"--[\w-]+", sections[command]))


COMPLETIONS = [
    ("recto expl", ["explain"]),
    ("recto explain f", ["formula"]),
    ("recto formula --be", ["--beam"]),
    ("recto layout --be", []),
    ("recto eval layout --precision i", ["int8"]),
    ("recto eval layout la", ["labels.tsv"]),
    ("recto formula --model m", ["my.recto"]),
    ("recto formula --threads m", []),
]


@pytest.fixture
def folder(tmp_path):
    for name in ("labels.tsv", "my.recto"):
        (tmp_path / name).touch()
    return tmp_path


@pytest.mark.parametrize(("line", "expected"), COMPLETIONS)
def test_bash_completes(program, folder, line, expected):
    # Outside a terminal, `compopt` has to stand in for Readline's own completion of file names.
    script = f"""{output_of(program, "completion", "bash")}
        COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        compopt() {{ compgen -f -- "${{COMP_WORDS[-1]}}"; }}
        _recto recto "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """
    assert output_of("bash", "-c", script, cwd=folder).split() == expected


@pytest.mark.parametrize(("line", "expected"), COMPLETIONS)
def test_fish_completes(program, folder, line, expected):
    script = f"{output_of(program, 'completion', 'fish')}\ncomplete -C '{line}'"
    offered = output_of("fish", "--no-config", "-c", script, cwd=folder).splitlines()
    # Fish also offers what matches loosely.
    names = [row.split("\t")[0] for row in offered]
    assert [name for name in names if name.startswith(line.split()[-1])] == expected


@pytest.mark.parametrize(("line", "expected"), COMPLETIONS)
def test_zsh_completes(program, folder, line, expected):
    (folder / "_recto").write_text(output_of(program, "completion", "zsh"))
    # Zsh completes only on a terminal. The line is typed into one, and then run.
    script = f"""zmodload zsh/zpty; zpty shell zsh -fi
        zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -uD'
        zpty -w shell 'recto() {{ echo $@ >typed; exit }}'
        zpty -w shell $'{line}\\t'; zpty -r shell >/dev/null"""
    output_of("zsh", "-fc", script, cwd=folder, timeout=60)
    assert (folder / "typed").read_text().split()[-1:] == (expected or line.split()[-1:])
