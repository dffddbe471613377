"""The tutorial, word for word: a real project from PyPI becomes a wheel that passes its tests."""

import json
import re
import tarfile

import pytest

import pages
from support import REPO


@pytest.mark.slow
def test_the_tutorial_builds_mapbox_earcut(tmp_path):
    page = REPO / "docs" / "tutorial.md"
    pages.run_page(page, tmp_path).expect(0, "exit status 1\n", "test_broken")
    root = tmp_path / "start" / "mapbox_earcut-1.0.3"
    with tarfile.open(f"{root}.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            assert (root.parent / member.name).read_bytes() == archive.extractfile(member).read()
    (wheel,) = (root / "build_output").glob("*cp311*.whl")
    assert wheel.name.startswith("mapbox_earcut-1.0.3-cp311-cp311-manylinux2014_x86_64")
    (target,) = json.loads((root / "build_output" / "run.json").read_text())["tests"]
    its_own = re.findall(r"^def (test_\w+)", (root / "tests" / "test_earcut.py").read_text(), re.M)
    assert len(its_own) > 5
    assert {
        case["name"].rpartition("::")[2]: case["status"] for case in target["cases"]
    } == dict.fromkeys(its_own, "passed")
    assert not (root / "BUILD").exists()
