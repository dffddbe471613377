"""SHA256SUMS, the SBOM and provenance. `build` also makes the upload tests' output folders."""

import base64
import hashlib
import io
import json
import subprocess
import sys
import tarfile
import zipfile

import pytest

from support import REPO
from tfci.base.errors import UsageError
from tfci.base.files import sha256_file
from tfci.base.git import Source
from tfci.release import receipts
from tfci.release.files import PROVENANCE, SBOM, SUMS, Component, write_release_files

COMMIT = "c0ffee" + "0" * 34
TOOLCHAIN = [
    Component("gcc", "14.2.0", "GPL-3.0-only", "a" * 64, "cc", "conda"),
    Component("Py_Test", "9.0", "MIT", "b" * 64, "py311", "pypi"),
    Component("nvcc", "12.9", "", "c" * 64, "cuda"),
]


def wheel_bytes(version, tag, *, library=b"code", metadata="Requires-Dist: numpy>=1.23\n"):
    info = f"demo_pkg-{version}.dist-info"
    files = {
        "demo_pkg.libs/libblas-1a2b.so.3": library,
        f"{info}/METADATA": (
            f"Metadata-Version: 2.1\nName: Demo.Pkg\nVersion: {version}\nLicense: MIT\n{metadata}"
        ).encode(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
    }
    record = ""
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        record += f"{name},sha256={digest},{len(data)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()


def vouch(path, version, *, components=TOOLCHAIN, **changes):
    fields = {
        "file": path.name,
        "sha256": sha256_file(path),
        "size": path.stat().st_size,
        "version": version,
        "source": Source(commit=COMMIT, dirty=False, timestamp=1),
        "gates": {"audit": "passed", "import": "passed"},
        "lock_sha256": "d" * 64,
        "toolchain_groups": ["cc", "py311"],
        "run": str(path.parent),
        "settings": {"TFCI_PYTHON_VERSION": "3.11", "TFCI_OUTPUT_DIR": str(path.parent)},
    }
    receipts.save(receipts.Receipt(**fields | changes), path.parent)
    write_release_files(path.parent, components=components)
    return path


def build(folder, python="cp311", version="1.0", *, contents=None, **changes):
    """Leave a wheel in `folder` as a run that passed would."""
    tag = f"{python}-{python}-manylinux_2_17_x86_64"
    folder.mkdir(exist_ok=True)
    path = folder / f"demo_pkg-{version}-{tag}.whl"
    path.write_bytes(wheel_bytes(version, tag, **contents or {}))
    return vouch(path, version, **changes)


def build_archive(folder, version="1.0"):
    folder.mkdir(exist_ok=True)
    path = folder / "libdemo.tar.gz"
    with tarfile.open(path, "w:gz") as archive:
        member = tarfile.TarInfo("./lib/libdemo.so.1")
        member.size = len(version)
        archive.addfile(member, io.BytesIO(version.encode()))
    return vouch(path, version)


def summed(folder):
    """Return the names that `sha256sum` itself finds in order."""
    output = subprocess.check_output(["sha256sum", "--strict", "-c", SUMS], cwd=folder, text=True)
    return [line.removesuffix(": OK") for line in output.splitlines()]


def needs(folder, name):
    bom = json.loads((folder / SBOM).read_text())
    by_ref = {component["bom-ref"]: component for component in bom["components"]}
    assert len(by_ref) == len(bom["components"])
    (refs,) = (item["dependsOn"] for item in bom["dependencies"] if item["ref"] == name)
    return {by_ref[ref]["name"]: by_ref[ref] for ref in refs}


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
        "gcc": ("pkg:conda/gcc@14.2.0", None),
        "Py_Test": ("pkg:pypi/py-test@9.0", None),
    }

    statement = json.loads((tmp_path / PROVENANCE).read_text().splitlines()[0])
    assert statement["subject"] == [{"name": wheel.name, "digest": {"sha256": sha256_file(wheel)}}]
    definition = statement["predicate"]["buildDefinition"]
    digests = [item["digest"] for item in definition["resolvedDependencies"]]
    assert digests == [{"gitCommit": COMMIT}, {"sha256": "d" * 64}]
    assert definition["externalParameters"]["settings"] == {"TFCI_PYTHON_VERSION": "3.11"}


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
