"""Source archives from PyPI, for a C library that no channel has built for some platform."""

from __future__ import annotations

import tempfile
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.files import sha256_file, write_text
from tfci.base.network import pip_environment
from tfci.base.process import capture
from tfci.toolchain import pypi
from tfci.toolchain.lock import PypiPackage
from tfci.toolchain.site import Site


def _download(tools: Path, name: str, folder: Path) -> list[str]:
    return [*pypi.pip(tools), "download", "--no-deps", f"--no-binary={name}", f"--dest={folder}"]


def _archive_name(package: PypiPackage) -> str:
    return f"{package.name.replace('-', '_')}-{package.version}.tar.gz"


def resolve(toolchain: Site, name: str, spec: str) -> PypiPackage:
    """The group `tools` must be installed."""
    hint = "Name a package that has a source archive called NAME-VERSION.tar.gz."
    with tempfile.TemporaryDirectory() as folder:
        capture(
            [*_download(toolchain.prefix("tools"), name, Path(folder)), "--", spec],
            what=f"Fetching the source of {spec}",
            env=pip_environment(toolchain.environ),
            timeout=900,
            hint=hint,
            error=UsageError,
        )
        (file,) = Path(folder).iterdir()
        version = file.name.removesuffix(".tar.gz").rpartition("-")[2]
        package = PypiPackage(name=name, version=version, sha256=sha256_file(file))
    if file.name != _archive_name(package):
        raise UsageError(f"The source of {spec} is called {file.name}.", hint=hint)
    return package


def install_commands(package: PypiPackage, prefix: Path, tools: Path) -> list[list[str]]:
    """Return the commands that unpack the archive as src/NAME. pip checks its hash first."""
    downloads, folder = prefix / "downloads", prefix / "src" / package.name
    pin = downloads / f"{package.name}.txt"
    write_text(pin, pypi.pin(package))
    folder.mkdir(parents=True, exist_ok=True)
    unpack = ["-x", "--strip-components=1", "--no-same-owner", f"--directory={folder}"]
    archive = downloads / _archive_name(package)
    return [
        [*_download(tools, package.name, downloads), "--require-hashes", "-r", str(pin)],
        [str(tools / "bin" / "gzip"), "--decompress", "--force", str(archive)],
        [str(tools / "bin" / "tar"), *unpack, "--force-local", f"--file={archive.with_suffix('')}"],
    ]
