"""Installs the final file into a clean venv, and imports it from there."""

from __future__ import annotations

import os
import re
import shlex
import zipfile
from pathlib import Path

from tfci.base.errors import CheckError, MachineError
from tfci.base.files import remove_tree, write_json, write_text
from tfci.base.findings import Finding
from tfci.base.network import NETWORK_HINT
from tfci.engine import Command, Ref, Step, Word
from tfci.engine.job import Job
from tfci.pipelines.wheel.lane import Lane
from tfci.toolchain import pypi

MANIFEST = "installed.json"
"""Says what is installed where. With tested.whl, it is an input of every wheel test."""


def install(lane: Lane) -> Step:
    settings, layout = lane.settings, lane.layout
    prefix = layout.target_python(lane.python)
    venv, uv = lane.folder / "venv", pypi.uv(layout.tools)
    pinned, fetched = prefix / pypi.WHEELHOUSE, settings.cache.wheelhouse / lane.python
    wanted: list[Word] = [lane.wheel]
    if settings.on("TFCI_GPU_TESTS_ENABLE") and (extras := settings.words("TFCI_GPU_TESTS_EXTRAS")):
        wanted = [Ref(lane.wheel.name, f"{{}}[{','.join(extras)}]")]
    if settings.text("TFCI_WHL_NUMPY_VERSION") == "1":
        wanted.append("numpy<2")
    pip_options = settings.words("TFCI_PYTHON_VERIFY_PIP_INSTALL_ARGS")

    def install_from(*folders: Path, when: str = "") -> Command:
        options = [f"--python={venv}", "--no-cache", "--no-index", "--only-binary=:all:"]
        return Command(
            [*uv, "pip", "install", *options, *pypi.find_links(folders), *wanted], when=when
        )

    create = Command([*uv, "venv", "--quiet", f"--python={prefix / 'bin' / 'python3'}", venv])
    from_lock = install_from(pinned)
    from_anywhere = install_from(pinned, fetched, when="if the lock does not pin every dependency")
    fetch = Command(
        [
            *pypi.pip(layout.python(lane.python)),
            "download",
            f"--dest={lane.folder / 'download'}",
            *pypi.options_for(layout.target.subdir),
            *pip_options,
            *wanted,
        ],
        on_host=True,
        when="if they were not fetched before",
    )

    def action(job: Job) -> None:
        wheel = job.path(lane.wheel)
        for stale in (MANIFEST, "tested.whl", "venv", "test-venv", "download"):
            remove_tree(lane.folder / stale)
        job.execute(create)
        if job.attempt(from_lock) != 0:
            fetched.mkdir(parents=True, exist_ok=True)
            if job.attempt(from_anywhere) != 0:
                _fetch(job, fetch, lane.folder / "download", fetched, wheel)
                job.execute(from_anywhere, failure="The wheel cannot be installed")
            fix = "Pin them with `tfci lock --pypi NAME`."
            message = "The wheel was tried with dependencies that the lock does not pin."
            job.report(
                [Finding(rule="unpinned-dependency", severity="warning", message=message, fix=fix)]
            )
        _describe_install(lane, job, wheel)

    does = "install that exact file into a clean venv"
    commands = (create, from_lock, from_anywhere, fetch)
    return lane.step(
        "install", does, *commands, action=action, depends_on=["TFCI_WHL_IMPORT_NAMES"]
    )


def _fetch(job: Job, command: Command, download: Path, wheelhouse: Path, wheel: Path) -> None:
    if job.attempt(command) != 0:
        job.check_disk()
        if any(sign in job.log.tail for sign in ("Retrying (", "ConnectionError", "SSLError")):
            raise MachineError(
                "pip cannot reach the index for the wheel's dependencies.", hint=NETWORK_HINT
            )
        raise CheckError(
            f"{wheel.name} cannot be installed.",
            hint="It must fit this Python, and each of its dependencies must have a manylinux wheel.",
        )
    for file in download.glob("*.whl"):
        if file.name != wheel.name:
            file.replace(wheelhouse / file.name)
    remove_tree(download)


def top_level_names(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        paths = [path for path in archive.namelist() if path.endswith((".py", ".so"))]
    paths = [re.sub(r"^[^/]+\.data/(pure|plat)lib/", "", path) for path in paths]
    names = {path.partition("/")[0] if "/" in path else path.partition(".")[0] for path in paths}
    return sorted(name for name in names if name.isidentifier())


def _describe_install(lane: Lane, job: Job, wheel: Path) -> None:
    folder, prefix = lane.folder, lane.layout.target_python(lane.python)
    packages = Path("lib", f"python{lane.python}", "site-packages")
    site, tests = folder / "venv" / packages, folder / "test-venv"
    # Tests get a venv of their own, which sees the clean one first and then the pinned pytest.
    write_text(
        tests / "pyvenv.cfg", f"home = {prefix / 'bin'}\ninclude-system-site-packages = true\n"
    )
    write_text(tests / packages / "wheel.pth", f"import site; site.addsitedir({str(site)!a})\n")
    python = tests / "bin" / "python"
    write_text(
        python.with_name("pytest"),
        f'#!/bin/sh\nexec {shlex.quote(str(python))} -I -m pytest "$@"\n',
        executable=True,
    )
    for name in ("python", "python3"):
        python.with_name(name).symlink_to(prefix / "bin" / "python3")
    os.link(wheel, folder / "tested.whl")
    top_level = top_level_names(wheel)
    distributions = sorted(
        path.name.removesuffix(".dist-info") for path in site.glob("*.dist-info")
    )
    manifest = {
        "sha256": lane.sha256(job),
        "python": str(python),
        "site_packages": str(site),
        "top_level": top_level,
        "imports": lane.settings.text("TFCI_WHL_IMPORT_NAMES").split() or top_level,
        "distributions": distributions,
    }
    write_json(folder / MANIFEST, manifest)
    job.products += [
        folder / MANIFEST,
        folder / "tested.whl",
        tests / "pyvenv.cfg",
        *site.glob("*.dist-info/RECORD"),
    ]
    job.record.note = ", ".join(distributions[:6]) + (", ..." if len(distributions) > 6 else "")


def import_check(lane: Lane) -> Step:
    folder, proof = lane.folder, lane.folder / "imported"
    script = lane.layout.support / "glue" / "private" / "check_import.py"
    code = lane.settings.text("TFCI_WHL_IMPORT_CODE")
    command = Command(
        [folder / "venv" / "bin" / "python", "-I", script, folder / MANIFEST, proof, code],
        cwd=folder / "venv",
    )

    def action(job: Job) -> None:
        proof.unlink(missing_ok=True)
        job.execute(command, failure="The installed wheel cannot be imported")
        if not proof.exists():
            raise CheckError("Python exited with 0 before the import check had finished.")
        job.record.note = proof.read_text("utf-8")

    def inputs(job: Job) -> object:
        return (folder / MANIFEST).read_text("utf-8")

    does = "import it from outside the source tree"
    return lane.step(
        "import",
        does,
        command,
        action=action,
        switch="TFCI_WHL_IMPORT_TEST_ENABLE",
        depends_on=inputs,
    )
