"""SHA256SUMS, the SBOM and provenance."""

import hashlib
import json
import subprocess
import sys

import pytest

from output_folders import COMMIT, TOOLCHAIN, build, build_archive, needs, summed, vouch
from support import REPO
from tfci.base.errors import UsageError
from tfci.base.files import sha256_file
from tfci.release import receipts
from tfci.release.files import PROVENANCE, SBOM, SUMS, Component, write_release_files


def test_the_files_describe_every_artifact_with_a_receipt(tmp_path):
    (tmp_path / "stray-1-py3-none-any.whl").touch()
    extras = "Provides-Extra: gpu\nRequires-Dist: numpy\nRequires-Dist: cudart; extra == 'gpu'\n"
    wheel, archive = build(tmp_path, contents={"metadata": extras}), build_archive(tmp_path)
    assert summed(tmp_path) == [wheel.name, archive.name]

    first, second = json.loads((tmp_path / SBOM).read_text())["components"][:2]
    assert first["purl"] == f"pkg:pypi/demo-pkg@1.0?file_name={wheel.name}"
    assert first["hashes"][0]["content"] == sha256_file(wheel)
    libraries = [*first["components"], *second["components"]]
    assert {item["name"]: item["hashes"][0]["content"] for item in libraries} == {
        "demo_pkg.libs/libblas-1a2b.so.3": hashlib.sha256(b"code").hexdigest(),
        "lib/libdemo.so.1": hashlib.sha256(b"1.0").hexdigest(),
    }
    needed = needs(tmp_path, wheel.name)
    assert {name: (item["purl"], item.get("scope")) for name, item in needed.items()} == {
        "numpy": ("pkg:pypi/numpy", "required"),
        "cudart": ("pkg:pypi/cudart", "optional"),
        "gcc": ("pkg:conda/gcc@14.2.0", "excluded"),
        "libstdcxx-devel": ("pkg:conda/libstdcxx-devel@14.2.0", "required"),
        "Py_Test": ("pkg:pypi/py-test@9.0", "excluded"),
    }

    statement = json.loads((tmp_path / PROVENANCE).read_text().splitlines()[0])
    assert statement["subject"] == [{"name": wheel.name, "digest": {"sha256": sha256_file(wheel)}}]
    definition = statement["predicate"]["buildDefinition"]
    digests = [item["digest"] for item in definition["resolvedDependencies"]]
    assert digests == [{"gitCommit": COMMIT}, {"sha256": "d" * 64}]
    assert definition["externalParameters"]["settings"] == {"TFCI_PYTHON_VERSION": "3.11"}


def test_a_package_has_its_own_scope_for_each_artifact(tmp_path):
    backend = [receipts.Requirement(name="pybind11", version="3.0", sha256="1" * 64)]
    native = build(tmp_path, "cp310", build_requirements=backend, linked=["1" * 64])
    pure = build(tmp_path, "cp311", build_requirements=backend, linked=[])
    unknown = build(tmp_path, "cp312", build_requirements=backend, linked=None)
    scopes = [needs(tmp_path, w.name)["pybind11"].get("scope") for w in (native, pure, unknown)]
    assert scopes == ["required", "excluded", None]


def test_the_bytes_do_not_depend_on_folder_run_or_order(tmp_path):
    for python in ("cp310", "cp311"):
        build(tmp_path / "a", python)
    for python in ("cp311", "cp310", "cp311"):
        build(tmp_path / "b b", python, components=TOOLCHAIN[::-1])
    for name in (SUMS, SBOM, PROVENANCE):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b b" / name).read_bytes()


def test_each_artifact_keeps_the_toolchain_that_built_it(tmp_path):
    newer = {"components": [Component("gcc", "15", "", "e" * 64, "cc")], "lock_sha256": "f" * 64}
    old, new = build(tmp_path, "cp310"), build(tmp_path, "cp311", **newer)
    assert [needs(tmp_path, w.name)["gcc"]["version"] for w in (old, new)] == ["14.2.0", "15"]
    build(tmp_path, "cp310", **newer)
    assert needs(tmp_path, old.name)["gcc"]["version"] == "15"


def test_a_wheel_from_elsewhere_claims_no_source_or_toolchain(tmp_path):
    wheel = build(tmp_path, built_elsewhere=True)
    assert list(needs(tmp_path, wheel.name)) == ["numpy"]
    assert '"name": "source"' not in (tmp_path / PROVENANCE).read_text()


def test_the_files_follow_the_folder_and_survive_damage(tmp_path):
    first, second = build(tmp_path, "cp310"), build(tmp_path, "cp311")
    (tmp_path / SBOM).write_text("[1]")
    receipts.path_for(first).write_text("{")
    write_release_files(tmp_path, components=TOOLCHAIN)
    assert summed(tmp_path) == [second.name]
    assert "gcc" in needs(tmp_path, second.name)
    second.unlink()
    write_release_files(tmp_path, components=TOOLCHAIN)
    assert not any((tmp_path / name).exists() for name in (SUMS, SBOM, PROVENANCE))


@pytest.mark.parametrize("name", ["a-1-py3-none-any.whl", "a.tar.gz"])
def test_an_unreadable_artifact_is_named(tmp_path, name):
    (tmp_path / name).write_text("not an archive")
    with pytest.raises(UsageError, match=name):
        vouch(tmp_path / name, "1")


def test_writing_them_needs_only_the_standard_library():
    command = [sys.executable, "-S", "-c", "import tfci.release.files"]
    subprocess.run(command, cwd=REPO / "ci", check=True)
