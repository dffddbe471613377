"""Real projects, as their source archives come from the index, beside their published wheels."""

import re
import subprocess
import sys
import tarfile
import zipfile

import pytest

from harness import CACHE, CONTAINER

pytestmark = [pytest.mark.slow, pytest.mark.container, pytest.mark.usefixtures("docker")]


def fetch(pin, kind, *options):
    folder = CACHE.root / "real projects" / pin / kind
    if not list(folder.glob("*")):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.run([*pip, f"--dest={folder}", *options, pin], check=True)
    return next(folder.iterdir())


def check_out(made_up, pin):
    with tarfile.open(fetch(pin, "sdist", f"--no-binary={pin.partition('==')[0]}")) as archive:
        members = [member for member in archive if member.isfile()]
        files = {m.name.partition("/")[2]: archive.extractfile(m).read() for m in members}
    return made_up(files, listing=CONTAINER)


def modules(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if re.search(r"\.(py|so)$", name)}


@pytest.mark.parametrize(
    ("pin", "tag", "requires"),
    [
        ("markupsafe==3.0.4", "cp311-cp311-manylinux", ""),
        ("pylsqpack==1.2.1", "-abi3-manylinux", ""),
        ("itsdangerous==2.2.0", "py3-none-any", "pytest freezegun"),
    ],
)
def test_the_wheel_has_the_published_modules_and_passes_its_tests(made_up, pin, tag, requires):
    project = check_out(made_up, pin)
    project.tfci("wheel", TFCI_WHL_TEST_REQUIRES=requires or None).expect(0, tag)
    published = fetch(pin, "wheel", "--only-binary=:all:", "--python-version=3.11")
    assert modules(*project.wheels()) == modules(published)
    assert (project.output / "junit.xml").read_text().count("<testcase") > 40
    assert project.git("status", "--porcelain", "--ignored", "--", ":!build_output") == ""


def test_markupsafe_may_not_fall_back_to_pure_python(made_up):
    project = check_out(made_up, "markupsafe==3.0.4")
    project.append("src/markupsafe/_speedups.c", "\n#error broken\n")
    # With CIBUILDWHEEL=1 its setup.py would fail by itself.
    result = project.tfci("wheel", TFCI_BUILD_ENVIRONMENT="CIBUILDWHEEL=0")
    result.expect(1, "The extension markupsafe._speedups failed", "src/markupsafe/_speedups.c:")
