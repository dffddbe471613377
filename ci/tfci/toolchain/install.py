"""Installs locked groups with py-rattler and pip, all at once, behind one progress bar."""

from __future__ import annotations

import asyncio
import contextlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import rattler

from tfci.base.cache import is_complete, mark_complete
from tfci.base.errors import MachineError
from tfci.base.files import remove_tree, write_text
from tfci.base.network import NETWORK_HINT, ca_bundle, pip_environment
from tfci.base.process import last_lines
from tfci.platforms import this_machine
from tfci.toolchain import event_loop, npm, pypi, sources
from tfci.toolchain.lock import CondaPackage, Group
from tfci.toolchain.progress import Progress
from tfci.toolchain.site import Site

_TIME_LIMIT = 3600
_UNUSED = r"/lib/python3[^/]*/(.*/)?(tests?|idlelib|lib2to3|tkinter|turtledemo|setuptools)/"


def install(toolchain: Site, names: Sequence[str]) -> None:
    cache = toolchain.cache
    with contextlib.ExitStack() as stack:
        stack.enter_context(cache.using(cache.packages))
        # The names are sorted, so two runs take the locks in one order and cannot deadlock.
        locks = {
            name: stack.enter_context(cache.making(toolchain.prefix(name), on_wait=_say_waiting))
            for name in names
        }
        ours = {name: lock for name, lock in locks.items() if lock is not None}
        if not ours:
            return
        for stem in {package.stem for n in ours for package in toolchain.lock.group(n).packages}:
            _drop_if_damaged(cache.packages / stem)
        progress = stack.enter_context(Progress({n: toolchain.lock.group(n) for n in ours}))

        async def install_all() -> None:
            jobs = (_install_group(toolchain, name, lock, progress) for name, lock in ours.items())
            await asyncio.wait_for(asyncio.gather(*jobs), _TIME_LIMIT)

        try:
            event_loop.run(install_all())
        except asyncio.TimeoutError as error:
            late = ", ".join(name for name in ours if not is_complete(toolchain.prefix(name)))
            raise MachineError(
                f"Installing {late} took more than {_TIME_LIMIT} s.", hint=NETWORK_HINT
            ) from error


def client(toolchain: Site) -> rattler.Client:
    if bundle := ca_bundle(toolchain.environ):
        os.environ["SSL_CERT_FILE"] = bundle  # rattler has no argument for it.
    return rattler.Client.default_client()


def _drop_if_damaged(package: Path) -> None:
    """rattler trusts a download that it once unpacked, and would fail on it in every run."""
    if not package.is_dir():
        return
    try:
        listed = rattler.PathsJson.from_package_directory_with_deprecated_fallback(package).paths
        paths = [Path("info/index.json"), *(Path(entry.relative_path) for entry in listed)]
        is_whole = all(os.path.lexists(package / path) for path in paths)
    except Exception:  # The list is gone too. rattler's errors have no common base class.
        is_whole = False
    if not is_whole:
        remove_tree(package)


def _say_waiting() -> None:
    print("Waiting for another tfci that is installing the toolchain...", file=sys.stderr)


def _install_as(group: Group) -> rattler.Subdir:
    """For macOS, rattler signs each program that it relocates, with a tool that only a Mac has."""
    if group.platform.startswith("osx-") and sys.platform != "darwin":
        return rattler.Subdir.current()
    return rattler.Subdir(group.platform)


async def _install_group(toolchain: Site, name: str, lock: int, progress: Progress) -> None:
    group, prefix = toolchain.lock.group(name), toolchain.prefix(name)
    try:
        await rattler.install(
            [_record(package, toolchain.channel) for package in group.packages],
            target_prefix=prefix,
            cache_dir=toolchain.cache.packages,
            platform=_install_as(group),
            execute_link_scripts=False,
            show_progress=False,
            client=client(toolchain),
            reporter=progress.reporter(name),
        )
    except Exception as error:  # rattler's errors have no common base class.
        raise MachineError(
            f"Cannot install the toolchain group {name!r} from {toolchain.channel}: "
            f"{last_lines(str(error))}",
            hint=f"{NETWORK_HINT} TFCI_CONDA_CHANNEL names a mirror. What was fetched is kept.",
        ) from error
    for package in group.packages:
        licenses = toolchain.cache.packages / package.stem / "info" / "licenses"
        if licenses.is_dir():
            shutil.copytree(licenses, prefix / "licenses" / package.name, dirs_exist_ok=True)
    if (prefix / "bin" / "bash").exists() and not (prefix / "bin" / "sh").exists():
        (prefix / "bin" / "sh").symlink_to("bash")  # Scripts expect it, and no package has it.
    installer = toolchain.prefix(toolchain.lock.installer(name))
    commands = _python_commands(group, prefix, installer)
    for source in group.sources:
        commands += sources.install_commands(source, prefix, installer)
    for argv in commands:
        progress.describe(name, "Python packages")
        await _run(argv, toolchain, name, lock)
    for published in group.npm:
        progress.describe(name, "npm packages")
        await asyncio.to_thread(npm.install, published, prefix, installer, toolchain.environ)
    mark_complete(prefix)  # Now, so that another group's failure does not cost us this one.
    progress.finish(name)


def _record(package: CondaPackage, channel: str) -> rattler.RepoDataRecord:
    base = rattler.Channel(channel).base_url.rstrip("/")
    file_name = f"{package.stem}.{package.format}"
    record = rattler.PackageRecord(
        name=package.name,
        version=package.version,
        build=rattler.BuildString(package.build),
        build_number=0,
        subdir=package.subdir,
        noarch=package.noarch or None,
        sha256=bytes.fromhex(package.sha256),
        size=package.size or None,
        python_site_packages_path=_site_packages(package),
    )
    return rattler.RepoDataRecord(record, file_name, f"{base}/{package.subdir}/{file_name}", base)


def _site_packages(package: CondaPackage) -> str | None:
    """A free-threaded Python does not look where conda puts pure packages by default (CEP 17)."""
    if package.name == "python" and (build := re.search(r"_cp3([0-9]+t)$", package.build)):
        return f"lib/python3.{build[1]}/site-packages"
    return None


def _python_commands(group: Group, prefix: Path, installer: Path) -> list[list[str]]:
    """Return the commands that compile a Python's library, and add the group's PyPI packages.

    `installer` is the prefix of the same Python for this machine: bytecode suits every CPU.
    """
    host = this_machine()
    can_run = installer != prefix or (host is not None and host.subdir == group.platform)
    if not can_run or all(package.name != "pip" for package in group.packages):
        return []
    pip = pypi.pip(installer)
    (library,) = {path.resolve() for path in prefix.glob("lib/python3.*")}
    # The prefix is read-only in a container, and the bytecode in conda's packages is stale on
    # arrival, as it goes by file dates. Without this, each start of Python would compile anew.
    compile_all = [*pip[:-1], "compileall", "-qq", "-f", "--invalidation-mode=unchecked-hash", "-x"]
    commands = [[*compile_all, _UNUSED, str(library)]]
    if group.pypi:
        wheelhouse = prefix / pypi.WHEELHOUSE
        pins = wheelhouse / "pins.txt"
        write_text(pins, "".join(map(pypi.pin, group.pypi)))
        options = pypi.options_for(group.platform)
        place = [] if installer == prefix else [f"--target={library / 'site-packages'}", *options]
        pinned = ["--no-deps", "--require-hashes", "-r", str(pins)]
        commands += [
            [*pip, "download", "--dest", str(wheelhouse), *options, *pinned],
            [
                *pip,
                "install",
                *place,
                "--no-compile",
                "--no-index",
                *pypi.find_links([wheelhouse]),
                *pinned,
            ],
            [*compile_all, f"{_UNUSED}|/site-packages/pip/", str(library / "site-packages")],
        ]
    return commands


async def _run(argv: list[str], toolchain: Site, name: str, lock: int) -> None:
    child = await asyncio.create_subprocess_exec(
        *argv,
        env=pip_environment(toolchain.environ),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=[lock],
    )
    try:
        output, _ = await child.communicate()
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
    # Some packages ship files that are not meant to compile.
    if child.returncode != 0 and "compileall" not in argv:
        raise MachineError(
            f"Cannot install the pinned Python packages of {name!r}: "
            f"{last_lines(output.decode(errors='replace'))}",
            hint=f"{NETWORK_HINT} pip's own settings, such as PIP_INDEX_URL, are honoured.",
        )
