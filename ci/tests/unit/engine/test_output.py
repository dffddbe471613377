"""The output folder is shared with the user: a report is replaced only if it is ours."""

import os
import shutil

import pytest

from support import REPO
from tfci.engine import output
from tfci.engine.record import RunRecord


def run(folder, second=0, *, ends=True):
    name = f"20260101T0000{second:02}.000000-wheel"
    own = output.begin_run(folder, name)
    (own / "script.log").write_text("started\n")
    output.save_record(RunRecord(id=name, pipeline="wheel"), own)
    output.show_as_latest(own, folder)
    with (own / "script.log").open("a") as log:
        log.write("more\n")
    if ends:
        (own / "index.html").write_text(name)
        output.save_record(RunRecord(id=name, pipeline="wheel", verdict="passed"), own)
        output.end_run(own, folder)


@pytest.fixture(params=["links", "copies"])
def folder(request, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    if request.param == "copies":
        monkeypatch.setattr(os, "link", refuse)
    return tmp_path


@pytest.mark.parametrize("ends", [True, False], ids=["ended", "killed"])
def test_our_reports_are_replaced(folder, ends):
    run(folder, ends=ends)
    assert output.foreign_reports(folder) == []
    run(folder, 1)
    assert "000001" in (folder / "index.html").read_text()
    assert '"passed"' in (folder / "run.json").read_text()
    assert (folder / "script.log").read_text() == "started\nmore\n"


@pytest.mark.parametrize("lost", [".owned-by-tfci.json", "runs"])
def test_either_the_list_or_the_runs_tell_what_is_ours(folder, lost):
    run(folder)
    shutil.move(folder / lost, folder / "elsewhere")
    assert output.foreign_reports(folder) == []


@pytest.mark.parametrize("name", output.REPORTS)
@pytest.mark.parametrize("after_a_run", [False, True])
def test_a_users_file_of_the_same_name_stays(folder, name, after_a_run):
    if after_a_run:
        run(folder)
    (folder / name).write_text("mine")
    assert output.foreign_reports(folder) == [folder / name]
    run(folder, 1)
    assert (folder / name).read_text() == "mine"


def test_only_our_own_leftovers_are_deleted(tmp_path):
    ours = [".0123456789ab.partial", ".tfci-0123456789abcdef.marker"]
    users = [".dataset.csv.partial", ".tfci-notes"]
    for name in ours + users:
        (tmp_path / name).touch()
    run(tmp_path)
    assert [name for name in ours + users if (tmp_path / name).exists()] == users


def test_the_stored_list_opens(tmp_path):
    shutil.copy(REPO / "ci/tests/stored/owned-v1.json", tmp_path / ".owned-by-tfci.json")
    (tmp_path / "index.html").touch()
    assert output.foreign_reports(tmp_path) == []
