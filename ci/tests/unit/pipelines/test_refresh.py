import os
import py_compile
import zipfile

import pytest

from tfci.pipelines.wheel.refresh import outline, refresh

FILES = {
    "a/[x].py": "x = 1",
    "a/same.py": "",
    "a-1.data/scripts/run": "#!python",
    "a-1.dist-info/entry_points.txt": "",
    "a-1.dist-info/RECORD": "a/[x].py,sha256=one,5\na/same.py,sha256=empty,0\n",
}


def make(path, changes=()):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in {**FILES, **dict(changes)}.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize(
    "name", ["a-1.data/scripts/run", "a-1.dist-info/entry_points.txt", "a/new.py"]
)
def test_what_an_installer_acts_on_needs_a_clean_install(tmp_path, name):
    assert outline(make(tmp_path / "1")) != outline(make(tmp_path / "2", {name: "other"}))


def test_a_changed_file_loses_its_bytecode_and_keeps_its_mode(tmp_path):
    record = FILES["a-1.dist-info/RECORD"].replace("one", "two")
    old = make(tmp_path / "old")
    new = make(tmp_path / "new", {"a/[x].py": "x = 2", "a-1.dist-info/RECORD": record})
    assert outline(old) == outline(new)
    site = tmp_path / "site"
    with zipfile.ZipFile(old) as archive:
        archive.extractall(site)
    (site / "a/[x].py").chmod(0o755)
    stale, kept = (py_compile.compile(site / "a" / name) for name in ("[x].py", "same.py"))

    assert refresh(site, installed=old, wheel=new) == ["a/[x].py"]
    assert (site / "a/[x].py").read_text() == "x = 2"
    assert os.access(site / "a/[x].py", os.X_OK)
    assert (site / "a-1.dist-info/RECORD").read_text() == record
    assert (os.path.exists(stale), os.path.exists(kept)) == (False, True)
