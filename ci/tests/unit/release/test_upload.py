"""`tfci upload`: the check of the set, and folders and buckets. See also test_upload_index.py."""

import os
import shutil

import fsspec
import pytest
from fsspec.implementations.local import LocalFileSystem
from fsspec.implementations.memory import MemoryFileSystem

from output_folders import (
    build,
    build_archive,
    build_sdist,
    contents,
    final,
    needs,
    summed,
    upload,
    vouch,
)
from tfci.base.git import Source
from tfci.engine import output
from tfci.engine.record import RunRecord, Weakening
from tfci.release import receipts
from tfci.release.files import PROVENANCE, SBOM, SUMS
from tfci.runner.choice import EngineRecord

LISTS = {SUMS, SBOM, PROVENANCE}
OTHER_COMMIT = Source(commit="1" * 40, dirty=False)
FILTER = Weakening(kind="arguments", detail="--test_filter=a", narrows=True)


def staging(uri):
    return {"TFCI_ARTIFACT_STAGING_GCS_ENABLE": 1, "TFCI_ARTIFACT_STAGING_GCS_URI": uri}


@pytest.fixture
def bucket():
    yield "memory://bucket"
    MemoryFileSystem.store.clear()


FAULTS = [
    ("changed-file", lambda b: build(b).write_bytes(b"changed")),
    ("changed-file", lambda b: shutil.copytree(b.parent / "a", b) and rename_all(b)),
    ("no-receipt", lambda b: receipts.path_for(build(b)).unlink()),
    ("no-receipt", lambda b: receipts.path_for(build_archive(b)).unlink()),
    ("missing-file", lambda b: build(b).unlink()),
    ("mixed-commits", lambda b: build(b, source=OTHER_COMMIT)),
    ("mixed-versions", lambda b: build(b, version="1.1")),
    ("dirty-tree", lambda b: build(b, source=Source(commit="1" * 40, dirty=True))),
    ("dirty-tree", lambda b: build(b, source=Source(dirty=False))),
    ("gate-off", lambda b: build(b, gates={"audit": "passed", "size": "off"})),
    ("gate-off", lambda b: build(b, gates={})),
    ("narrowed", lambda b: build(b, weakenings=[FILTER])),
    ("host-fallback", lambda b: build(b, engine=EngineRecord(name="host", failures={"a": "b"}))),
    ("failed-run", lambda b: build(b) and ran(b, ("wheel", "failed"), ("pycpp", "passed"))),
    ("failed-run", lambda b: build(b) and ran(b, ("wheel", "passed"), ("wheel", "running"))),
    ("missing-member", lambda b: build(b, "cp312")),
    ("same-name", lambda b: build(b, "cp310", contents={"library": b"other"})),
    ("other-sdist", lambda b: build_sdist(b) and build(b, sdist_sha256="0" * 64)),
    ("bad-version", lambda b: vouch(build(b, version="1.1"), "1.0")),
    ("bad-version", lambda b: vouch(build(b), "../up")),
    ("release-metadata", lambda b: build(b, contents={"metadata": "Requires-Dist: six\n"})),
]


def ran(folder, *runs):
    for second, (pipeline, verdict) in enumerate(runs):
        record = RunRecord(id=f"20260101T00000{second}.000000-{pipeline}", pipeline=pipeline)
        record.verdict = verdict
        output.save_record(record, output.begin_run(folder, record.id))


def rename_all(folder):
    for path in list(folder.glob("*cp310*")):
        path.rename(path.with_name(path.name.replace("cp310", "cp311")))


@pytest.mark.parametrize(("rule", "spoil"), FAULTS, ids=[rule for rule, _ in FAULTS])
def test_a_fault_in_any_folder_stops_everything(tmp_path, rule, spoil):
    build(tmp_path / "a", "cp310")
    spoil(tmp_path / "b")
    matrix = {"TFCI_RELEASE_MATRIX": "*-cp310-* *-cp311-*"}
    result = upload(tmp_path, "a", "b", **final(), **staging("staging"), **matrix)
    assert (result.status, f"[{rule}]" in result.output) == (1, True), result.output
    assert not (tmp_path / "final").exists()
    assert not (tmp_path / "staging").exists()


@pytest.mark.parametrize(
    ("arguments", "variables", "message"),
    [
        (["a"], {}, "No destination"),
        (["a"], {"TFCI_ARTIFACT_FINAL_GCS_URI": "final"}, "No destination"),
        (["a"], final(""), "TFCI_ARTIFACT_FINAL_GCS_URI is empty"),
        (["a"], final("nosuch://bucket"), "no driver for nosuch://"),
        (["a"], {**final(), "TFCI_ARTIFACT_FINAL_GCS_SA_PATH": "key.json"}, "is not a file"),
        (["absent"], final(), "is not a folder"),
        (["memory://absent"], final(), "is not a folder"),
        (["."], final(), "holds no artifact"),
    ],
)
def test_bad_usage(tmp_path, arguments, variables, message):
    build(tmp_path / "a")
    result = upload(tmp_path, *arguments, **variables)
    assert (result.status, message in result.output) == (2, True), result.output


def test_gpu_tests_that_were_not_run_are_named_but_block_nothing(tmp_path):
    build(tmp_path / "a", "cp311", gates={"audit": "passed", "GPU tests": "not run"})
    result = upload(tmp_path, "a", "--dry-run", **final("the final", "latest"))
    assert result.status == 0, result.output
    assert "GPU tests: not run" in result.output


def test_what_weakened_a_run_but_left_no_test_out_is_named(tmp_path):
    retry = Weakening(kind="retry", detail="//:a is flaky")
    gates, engine = {"audit": "passed", "verify": "off"}, EngineRecord(name="host")
    build(tmp_path / "a", weakenings=[retry], gates=gates, engine=engine)
    ran(tmp_path / "a", ("wheel", "failed"), ("wheel", "passed"), ("pycpp", "failed"))
    result = upload(tmp_path, "a", "--dry-run", **final())
    assert result.status == 0, result.output
    assert "//:a is flaky" in result.output
    assert "verify: off" in result.output


def test_folders_from_several_machines_become_one_release(tmp_path):
    first = build(tmp_path / "machine [1]", "cp310", waived_rules=["absolute-rpath"])
    second, archive = build(tmp_path / "b", "cp311"), build_archive(tmp_path / "b")
    build(tmp_path / "machine [1]", "cp311")
    arguments, variables = ("machine [1]", "b"), final("the final", "latest")

    result = upload(tmp_path, *arguments, "--dry-run", **variables)
    assert (result.status, result.output.count("would send")) == (0, 12), result.output
    assert "waived: absolute-rpath" in result.output
    assert not (tmp_path / "the final").exists()

    assert upload(tmp_path, *arguments, **variables).status == 0
    folder = tmp_path / "the final/1.0"
    assert summed(folder) == [first.name, second.name, archive.name]
    assert contents(folder).keys() == {*summed(folder), *LISTS}
    assert all("gcc" in needs(folder, name) for name in summed(folder))
    assert contents(tmp_path / "latest") == contents(folder)
    again = upload(tmp_path, *arguments, **variables)
    assert again.output.endswith("Done: 0 files stored, 12 already there.\n")


def test_a_release_may_grow_but_not_change(tmp_path):
    first, second = build(tmp_path / "out", "cp310"), build(tmp_path / "b", "cp311")
    assert upload(tmp_path, TFCI_OUTPUT_DIR="out", **final()).status == 0
    assert upload(tmp_path, "b", **final()).status == 0
    assert summed(tmp_path / "final/1.0") == [first.name, second.name]
    assert "gcc" in needs(tmp_path / "final/1.0", first.name)

    before = contents(tmp_path / "final/1.0")
    build(tmp_path / "c", "cp311", contents={"library": b"other"})
    build(tmp_path / "c", "cp312")
    build(tmp_path / "d", "cp313", source=OTHER_COMMIT)
    for folder, rule in (("c", "[name-taken]"), ("d", "[mixed-commits]")):
        result = upload(tmp_path, folder, **final())
        assert (result.status, rule in result.output) == (1, True), result.output
    assert contents(tmp_path / "final/1.0") == before


def test_latest_replaces_only_our_older_files_and_never_goes_back(tmp_path):
    for version in ("1.9", "1.10"):
        wheel = build(tmp_path / version, version=version)
        build_archive(tmp_path / version, version)
    edited = build(tmp_path / "1.9", "cp310", "1.9")
    latest, variables = tmp_path / "latest", final(latest="latest")
    assert upload(tmp_path, "1.9", **variables).status == 0
    theirs = {"theirs-1-py3-none-any.whl": b"theirs", edited.name: b"edited"}
    for name, data in theirs.items():
        (latest / name).write_bytes(data)

    assert upload(tmp_path, "1.10", **variables).status == 0
    assert summed(latest) == [wheel.name, "libdemo.tar.gz"]
    assert contents(latest) == contents(tmp_path / "final/1.10") | theirs
    result = upload(tmp_path, "1.9", **variables)
    assert (result.status, "1.10, which is newer" in result.output) == (0, True)
    assert contents(latest) == contents(tmp_path / "final/1.10") | theirs


@pytest.mark.parametrize("name", [*sorted(LISTS), "libdemo.tar.gz"])
def test_someone_elses_file_is_never_overwritten(tmp_path, name):
    build_archive(tmp_path / "a")
    (tmp_path / "latest").mkdir()
    (tmp_path / "latest" / name).write_text('{"theirs": 1}\n')
    result = upload(tmp_path, "a", **final(latest="latest"))
    assert (result.status, f"[name-taken] {name}" in result.output) == (1, True), result.output
    assert contents(tmp_path / "latest") == {name: b'{"theirs": 1}\n'}
    assert not (tmp_path / "final").exists()


@pytest.mark.parametrize("copies", range(10))
def test_a_full_disk_at_any_point_leaves_no_half_file_and_resumes(tmp_path, monkeypatch, copies):
    for version in ("1", "2"):
        build(tmp_path / version, version=version)
        build_archive(tmp_path / version, version)
    variables = final(latest="latest")
    assert upload(tmp_path, "1", **variables).status == 0
    room, put_file = iter(range(copies)), LocalFileSystem.put_file

    def put_until_full(self, source, target):
        put_file(self, source, target)
        if next(room, None) is None:
            os.truncate(target, 5)
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(LocalFileSystem, "put_file", put_until_full)
        result = upload(tmp_path, "2", **variables)
    assert (result.status, "No space left" in result.output) == (3, True)
    assert upload(tmp_path, "2", **variables).status == 0
    assert len(summed(tmp_path / "latest")) == 2
    assert contents(tmp_path / "latest") == contents(tmp_path / "final/2")


def test_machines_stage_apart_and_one_publishes_from_the_bucket(tmp_path, bucket):
    wheels = [build(tmp_path / python, python) for python in ("cp310", "cp311")]
    build(tmp_path / "rerun", "cp311")
    for folder in ("cp310", "cp311", "rerun"):
        result = upload(tmp_path, folder, **staging(f"{bucket}/staging/"))
        assert result.status == 0, result.output
    result = upload(tmp_path, f"{bucket}/staging/", **final(f"{bucket}/final/", "latest"))
    assert result.status == 0, result.output
    for wheel in wheels:
        stored = fsspec.filesystem("memory").cat_file(f"{bucket}/final/1.0/{wheel.name}")
        assert stored == wheel.read_bytes()
        assert "gcc" in needs(tmp_path / "latest", wheel.name)


def test_a_bucket_that_fails_is_tried_again(tmp_path, bucket, monkeypatch):
    build(tmp_path / "a")
    faults, put_file = [ConnectionError("reset")] * 2, MemoryFileSystem.put_file

    def flaky(self, *args, **kwargs):
        if faults:
            raise faults.pop()
        put_file(self, *args, **kwargs)

    monkeypatch.setattr(MemoryFileSystem, "put_file", flaky)
    result = upload(tmp_path, "a", **final(bucket))
    assert (result.status, len(result.waits), len(MemoryFileSystem.store)) == (0, 2, 4)


def test_a_file_that_changes_after_the_check_is_not_sent(tmp_path, monkeypatch):
    first, second = build(tmp_path / "a", "cp310"), build(tmp_path / "a", "cp311")
    put_file = LocalFileSystem.put_file

    def put_while_a_build_runs(self, source, target):
        second.write_bytes(b"rebuilt")
        put_file(self, source, target)

    monkeypatch.setattr(LocalFileSystem, "put_file", put_while_a_build_runs)
    result = upload(tmp_path, "a", **final())
    assert (result.status, "changed after it was checked" in result.output) == (1, True)
    assert list(contents(tmp_path / "final/1.0")) == [first.name]


def test_an_old_receipts_free_text_is_published_nowhere(tmp_path):
    settings = {"TFCI_PYTHON_VERSION": "3.11", "TFCI_BAZEL_COMMON_ARGS": "--test_env=A=planted"}
    receipt = receipts.path_for(build(tmp_path / "out", settings=settings))
    assert upload(tmp_path, "out", **staging("staged")).status == 0
    assert upload(tmp_path, "staged", **final()).status == 0
    assert receipts.load(receipt).settings == settings
    assert receipts.load(tmp_path / "staged" / receipt.name).settings == {
        "TFCI_PYTHON_VERSION": "3.11"
    }
    assert b"planted" not in b"".join(contents(tmp_path / "final" / "1.0").values())
