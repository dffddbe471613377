"""Resolves what a group asks for into exact packages. Only `tfci lock` needs this."""

from __future__ import annotations

import asyncio
import json
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import rattler
from rattler.exceptions import InvalidMatchSpecError, SolverError

from tfci._errors import MachineError, UsageError
from tfci._network import NETWORK_HINT, pip_environment
from tfci._process import capture, last_lines
from tfci._toolchain import Toolchain, pypi
from tfci._toolchain.install import client
from tfci._toolchain.lock import CondaPackage, Group, PypiPackage


def spec_name(spec: str) -> str:
    try:
        return rattler.MatchSpec(spec, strict=False).name.normalized
    except (InvalidMatchSpecError, AttributeError) as error:
        raise UsageError(
            f"{spec!r} is not a conda package spec.", hint="Write NAME or NAME=VERSION."
        ) from error


def solve_conda(toolchain: Toolchain, group: Group, *, keep: list[CondaPackage]) -> Group:
    """Return `group` resolved. Packages in `keep` stay as they are wherever the specs allow."""
    if not group.specs:
        return replace(group, packages=[])
    names = {spec_name(spec) for spec in group.specs}
    held = [f"{p.name} =={p.version} {p.build}" for p in keep]
    try:
        records = _solve(toolchain, group, held)
    except UsageError:
        if not held:
            raise
        records = _solve(toolchain, group, [])
    if any(record.noarch.python for record in records if record.name.normalized in names):
        names.add("python")  # Such a package cannot be installed without one.
    packages = [
        CondaPackage(
            name=record.name.normalized,
            version=str(record.version),
            build=str(record.build),
            subdir=record.subdir,
            sha256=(record.sha256 or b"").hex(),
            size=record.size or 0,
            format="conda" if record.file_name.endswith(".conda") else "tar.bz2",
            noarch="python" if record.noarch.python else "generic" if record.noarch.generic else "",
            license=record.license or "",
        )
        for record in records
        if group.dependencies or record.name.normalized in names
    ]
    return replace(group, packages=sorted(packages, key=lambda package: package.name))


def _solve(toolchain: Toolchain, group: Group, held: list[str]) -> list[rattler.RepoDataRecord]:
    # Left to itself, the solver takes the newest builds that this host can run.
    system = {"__glibc": group.glibc, "__linux": "4.18", "__unix": "0"}
    virtual = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in system.items()
    ]
    try:
        return asyncio.run(
            rattler.solve(
                [toolchain.channel],
                group.specs,
                gateway=rattler.Gateway(
                    cache_dir=toolchain.cache.packages / "repodata", client=client(toolchain)
                ),
                platforms=[rattler.Subdir(group.platform), rattler.Subdir("noarch")],
                virtual_packages=virtual,
                constraints=held,
            )
        )
    except SolverError as error:
        raise UsageError(
            f"Cannot resolve {', '.join(group.specs)} for glibc {group.glibc}: "
            f"{last_lines(str(error))}",
            hint=f"Check the names and versions against {toolchain.channel}.",
        ) from error
    except Exception as error:  # rattler's errors have no common base class.
        raise MachineError(
            f"Cannot read the index of {toolchain.channel}: {last_lines(str(error))}",
            hint=NETWORK_HINT,
        ) from error


def solve_pypi(
    toolchain: Toolchain, python: Path, group: Group, *, keep: list[PypiPackage]
) -> Group:
    """Return `group` with its PyPI specs resolved by the pip of the prefix `python`."""
    if not group.pypi_specs:
        return replace(group, pypi=[])
    with tempfile.TemporaryDirectory() as folder:
        report, held = Path(folder, "report.json"), Path(folder, "held.txt")
        argv = [*pypi.pip(python), "install", "--dry-run", "--ignore-installed", "--quiet"]
        argv += [f"--target={folder}", f"--report={report}", f"--constraint={held}"]
        argv += [*pypi.platform_options(), "--", *group.pypi_specs]
        for packages in (keep, []):
            held.write_text("".join(f"{p.name}=={p.version}\n" for p in packages))
            try:
                capture(
                    argv,
                    what=f"Resolving {', '.join(group.pypi_specs)}",
                    env=pip_environment(toolchain.environ),
                    timeout=900,
                    hint="Check the names and versions. Each package needs a manylinux wheel.",
                    error=UsageError,
                )
                break
            except UsageError:
                if not packages:
                    raise
        found = [_pinned(item) for item in json.loads(report.read_bytes())["install"]]
    return replace(group, pypi=sorted(found, key=lambda package: package.name))


def _pinned(item: dict[str, Any]) -> PypiPackage:
    metadata = item["metadata"]
    return PypiPackage(
        name=metadata["name"].lower().replace("_", "-"),
        version=metadata["version"],
        sha256=item["download_info"]["archive_info"]["hashes"]["sha256"],
        license=metadata.get("license_expression", ""),
    )
