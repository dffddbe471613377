"""Resolves what a group asks for into exact packages. Only `tfci lock` needs this."""

from __future__ import annotations

import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import rattler
from rattler.exceptions import InvalidMatchSpecError, SolverError

from tfci.base.errors import MachineError, UsageError
from tfci.base.network import NETWORK_HINT, pip_environment
from tfci.base.process import capture, last_lines
from tfci.toolchain import Toolchain, event_loop, pypi
from tfci.toolchain.install import client
from tfci.toolchain.lock import CondaPackage, Group, PypiPackage

_NETWORK_FAULTS = ("Retrying (", "ConnectionError", "SSLError", "did not finish")
_JAVA_TOOLS = ("ijar", "singlejar")
"""Bazel's package needs these in its own version, which a channel may lack. Only Java rules do."""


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
    records = _solve(toolchain, group, keep)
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


def _solve(
    toolchain: Toolchain, group: Group, keep: list[CondaPackage]
) -> list[rattler.RepoDataRecord]:
    # Left to itself, the solver takes the newest builds that this host can run.
    system = {"__glibc": group.glibc, "__linux": "4.18", "__unix": "0"}
    if group.platform.startswith("win-"):
        system = {"__win": "10"}
    elif group.platform.startswith("osx-"):
        system = {"__osx": "12", "__unix": "0"}
    channels = [toolchain.channel]
    platforms = [rattler.Subdir(group.platform), rattler.Subdir("noarch")]
    hashes = {bytes.fromhex(package.sha256) for package in keep}

    async def solve() -> list[rattler.RepoDataRecord]:
        gateway = rattler.Gateway(
            cache_dir=toolchain.cache.packages / "repodata", client=client(toolchain)
        )
        # The lock omits each package's dependencies, so the solver gets the index's records.
        known = await gateway.query(channels, platforms, [p.name for p in keep], recursive=False)
        absent = {}
        for spec in (spec for spec in group.specs if spec_name(spec) == "bazel"):
            found = await gateway.query(channels, platforms, [spec, *_JAVA_TOOLS], recursive=False)
            absent = _absent_java_tools([record for records in found for record in records])
        # The solver takes a virtual package for installed, and leaves it out of its answer.
        virtual = [
            rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
            )
            for name, version in (system | absent).items()
        ]
        return await rattler.solve(
            channels,
            group.specs,
            gateway=gateway,
            platforms=platforms,
            virtual_packages=virtual,
            locked_packages=[r for records in known for r in records if r.sha256 in hashes],
        )

    try:
        return event_loop.run(solve())
    except SolverError as error:
        wanted = f"glibc {group.glibc}" if group.platform == "linux-64" else group.platform
        raise UsageError(
            f"Cannot resolve {', '.join(group.specs)} for {wanted}: {last_lines(str(error))}",
            hint=f"Check the names and versions against {toolchain.channel}.",
        ) from error
    except Exception as error:  # rattler's errors have no common base class.
        raise MachineError(
            f"Cannot read the index of {toolchain.channel}: {last_lines(str(error))}",
            hint=NETWORK_HINT,
        ) from error


def _absent_java_tools(records: list[rattler.RepoDataRecord]) -> dict[str, str]:
    """Return those that the newest Bazel among `records` lacks, each with that Bazel's version."""
    versions = [record.version for record in records if record.name.normalized == "bazel"]
    if not versions:
        return {}
    newest = max(versions)
    served = {record.name.normalized for record in records if record.version == newest}
    return {name: str(newest) for name in _JAVA_TOOLS if name not in served}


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
        argv += [] if group.dependencies else ["--no-deps"]
        argv += [*pypi.options_for(group.platform), "--", *group.pypi_specs]
        while True:
            held.write_text("".join(f"{p.name}=={p.version}\n" for p in keep))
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
            except UsageError as error:
                if any(sign in error.message for sign in _NETWORK_FAULTS):
                    raise MachineError(error.message, hint=NETWORK_HINT) from error
                if not keep:
                    raise
                # pip has no preferences, only constraints: give up those that it names, or all.
                named = set(re.findall(r"[\w.-]+", error.message.partition("failed:")[2].lower()))
                rest = [package for package in keep if package.name not in named]
                keep = rest if len(rest) < len(keep) else []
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
