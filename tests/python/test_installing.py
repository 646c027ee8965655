"""Each way to install recto reads a formula, outside the checkout and with the source gone.

These build what is committed, several times over: set CMAKE_CXX_COMPILER_LAUNCHER=ccache.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
ANSWER = "\\lambda\n"


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(
        command, cwd=cwd, env=environment, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def clone_into(folder):
    run("git", "clone", "--quiet", ROOT, "source", cwd=folder)
    return folder / "source"


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    source = clone_into(folder)
    run("make", "deb", "tarball", "wheel", cwd=source)
    shutil.move(source / "build/packages", folder)
    shutil.rmtree(source)
    return lambda pattern: next((folder / "packages").glob(pattern))


@pytest.fixture
def home(tmp_path):
    shutil.copy(ROOT / "samples/formulas/symbol.png", tmp_path)
    return tmp_path


def example_reads(home, example, option):
    run("cmake", "-S", example, "-B", "example", option, cwd=home)
    run("cmake", "--build", "example", cwd=home)
    return run("example/read_formulas", "symbol.png", cwd=home)


def pip_install(home, what):
    run(sys.executable, "-m", "venv", "venv", cwd=home)
    run("venv/bin/pip", "install", "--quiet", "--no-compile", what, cwd=home)


def check_python_package(home):
    script = "import recto; print(recto.formula('symbol.png').latex)"
    assert run("venv/bin/python", "-c", script, cwd=home) == ANSWER
    assert run("venv/bin/recto", "formula", "symbol.png", cwd=home) == ANSWER
    (package,) = home.glob("venv/lib/*/site-packages/recto")
    assert {"py.typed", "_native.pyi"} < {path.name for path in package.iterdir()}


def test_the_deb(packages, home):
    deb = packages("*.deb")
    assert "libtiff" in run("dpkg-deb", "--field", deb, "Depends", cwd=home)
    run("dpkg-deb", "--extract", deb, ".", cwd=home)
    assert run("usr/bin/recto", "formula", "symbol.png", cwd=home) == ANSWER
    for name in ("man/man1/recto.1", "bash-completion/completions/recto"):
        assert "explain" in (home / "usr/share" / name).read_text()


def test_the_tarball_and_find_package(packages, home):
    run("tar", "-xf", packages("*.tar.gz"), cwd=home)
    prefix = next(home.glob("recto-*")).rename(home / "moved here")
    assert run(prefix / "bin/recto", "formula", "symbol.png", cwd=home) == ANSWER
    example = prefix / "share/doc/recto/examples/cpp"
    assert example_reads(home, example, f"-DCMAKE_PREFIX_PATH={prefix}") == ANSWER


def test_the_wheel(packages, home):
    pip_install(home, packages("*.whl"))
    check_python_package(home)


def test_pip_from_git(home):
    source = clone_into(home)
    pip_install(home, f"git+{source.as_uri()}")
    shutil.rmtree(source)
    check_python_package(home)


def test_fetch_content(home):
    source = clone_into(home)
    example = shutil.copytree(source / "examples/cpp", home / "project")
    assert example_reads(home, example, f"-DRECTO_GIT_URL={source.as_uri()}") == ANSWER
    shutil.rmtree(source)
    assert run("example/read_formulas", "symbol.png", cwd=home) == ANSWER
