"""Output folders as a run leaves them, and `tfci upload` on them."""

import base64
import contextlib
import hashlib
import io
import json
import os
import signal
import subprocess
import tarfile
import time
import zipfile
from typing import NamedTuple

import pytest

from tfci.base.files import sha256_file
from tfci.base.git import Source
from tfci.cli import main
from tfci.release import receipts
from tfci.release.files import SBOM, SUMS, Component, write_release_files

COMMIT = "c0ffee" + "0" * 34
TOOLCHAIN = [
    Component("gcc", "14.2.0", "GPL-3.0-only", "a" * 64, "cc", "conda"),
    Component("libstdcxx-devel", "14.2.0", "GPL-3.0-only", "9" * 64, "cc", "conda"),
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
        "linked": ["9" * 64],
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


def build_sdist(folder, version="1.0"):
    folder.mkdir(exist_ok=True)
    path = folder / f"demo_pkg-{version}.tar.gz"
    fields = f"Name: Demo.Pkg\nVersion: {version}\nRequires-Dist: numpy>=1.23\n"
    metadata = f"Metadata-Version: 2.2\n{fields}".encode()
    with tarfile.open(path, "w:gz") as archive:
        for name, data in (("PKG-INFO", metadata), ("pyproject.toml", b"")):
            member = tarfile.TarInfo(f"demo_pkg-{version}/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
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


def with_scope(folder, name, scope):
    return {package for package, item in needs(folder, name).items() if item["scope"] == scope}


class Result(NamedTuple):
    status: int
    output: str
    waits: list


def upload(root, *arguments, **variables):
    """Run the command in `root`, with no environment but `variables`, and with no real waits."""
    output, waits = io.StringIO(), []
    handlers = {number: signal.getsignal(number) for number in main.STOP_SIGNALS}
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(output),
    ):
        for name in os.environ.keys() - {"PATH"}:
            patch.delenv(name)
        for name, value in {"HOME": root, **variables}.items():
            patch.setenv(name, str(value))
        patch.chdir(root)
        patch.setattr(time, "sleep", lambda seconds: seconds >= 1 and waits.append(seconds))
        try:
            return Result(main.main(["upload", *map(str, arguments)]), output.getvalue(), waits)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)


def final(uri="final", latest=""):
    return {
        "TFCI_ARTIFACT_FINAL_GCS_ENABLE": 1,
        "TFCI_ARTIFACT_FINAL_GCS_URI": uri,
        "TFCI_ARTIFACT_LATEST_GCS_URI": latest,
    }


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
