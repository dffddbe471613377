"""tfci as pip installs it: from a wheel, a source archive and a git URL."""

import contextlib
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from harness import CONTAINER, HOST, Project
from made_up import MadeUp, scripted
from support import REPO

SOURCES = ("ci", "docker", "envs", "third_party/tfci")


def run(*command, **options):
    environ = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run([str(word) for word in command], check=True, env=environ, **options)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that a git URL gives what is being tested."""
    copy = Project(tmp_path_factory.mktemp("repository"))
    for name in SOURCES:
        shutil.copytree(REPO / name, copy.root / name, ignore=shutil.ignore_patterns("tests"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPO / name, copy.root)
    copy.git("init", "--quiet")
    copy.commit("Start")
    # As in a checkout in which Bazel has run.
    execution_root = tmp_path_factory.mktemp("execroot")
    for name in ("docker", "envs", "third_party"):
        (execution_root / name).symlink_to(copy.root / name)
    (copy.root / "bazel-repository").symlink_to(execution_root)
    return copy.root


@pytest.fixture(scope="module")
def built(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "--directory", folder, cwd=repository)
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}


def test_the_wheel_holds_each_shipped_file_from_its_one_source(built, repository):
    with zipfile.ZipFile(built["wheel"]) as wheel:
        shipped = {n: wheel.read(n) for n in wheel.namelist() if n.startswith("tfci/")}
    sources = {n.removeprefix("tfci/_data/") if "/_data/" in n else f"ci/{n}": n for n in shipped}
    for source, name in sources.items():
        assert shipped[name] == (repository / source).read_bytes()
    tracked = Project(repository).git("ls-files", "ci/tfci", "docker", "third_party/tfci")
    assert set(tracked.splitlines()) <= sources.keys()
    standard = Project(repository).tfci("completion", "--env-names", cwd="/").stdout.split()
    assert {name for name in sources if name.startswith("envs/")} == {f"envs/{n}" for n in standard}
    assert "ci_default" not in standard


def test_the_source_archive_gives_the_same_wheel(built, tmp_path):
    run("tar", "xf", built["sdist"], "--strip-components=1", cwd=tmp_path)
    run(sys.executable, "-m", "hatchling", "build", "--target=wheel", cwd=tmp_path)
    assert (tmp_path / "dist" / built["wheel"].name).read_bytes() == built["wheel"].read_bytes()


@pytest.mark.slow
@pytest.mark.bazel
@pytest.mark.parametrize(
    ("kind", "listing"),
    [pytest.param("wheel", CONTAINER, marks=pytest.mark.container), ("git", HOST)],
)
def test_init_then_wheel_outside_the_checkout(kind, listing, built, repository, tmp_path, request):
    if listing == CONTAINER:
        request.getfixturevalue("docker")
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    source = built.get(kind, f"git+{repository.as_uri()}")
    run(venv / "bin" / "pip", "install", "--quiet", "--no-compile", source)
    own = {"PYTHONPATH": None, "PATH": f"{venv / 'bin'}:{os.environ['PATH']}"}
    project = Project(
        tmp_path / "installed" / "demo", listing=listing, program=[venv / "bin" / "tfci"]
    )
    with contextlib.closing(project):
        project.tfci("init", **own).expect(0)
        from_checkout = Project(tmp_path / "checkout" / "demo")
        from_checkout.tfci("init").expect(0)
        run("diff", "--recursive", project.root, from_checkout.root)
        project.tfci("completion", **own).expect(0, "complete ")
        project.program = [project.root / "ci" / "wheel.sh"]
        # Each kind of install builds the same wheel, whose gates the store would know.
        result = project.tfci("--force", cwd=tmp_path, **own).expect(0)
        assert {result.steps[gate] for gate in ("audit", "import", "tests")} == {"passed"}
        assert (result.record["engine"]["name"] == "host") == (listing == HOST)
        (wheel,) = project.wheels()
        assert wheel.name.startswith("demo-0.1.0-cp311-cp311-manylinux2014_x86_64")
    with contextlib.closing(MadeUp(tmp_path / "own backend", scripted())) as project:
        project.program = [venv / "bin" / "tfci"]
        project.tfci("wheel", TFCI=None, **own).expect(0, "tests: none")
        assert [wheel.name for wheel in project.wheels()] == ["demo-1.0-py3-none-any.whl"]
