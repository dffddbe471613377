"""Remembers steps that passed, by the hashes of their artifact, tools and settings."""

from __future__ import annotations

import functools
import json
import os
import sysconfig
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from tfci.base import resources
from tfci.base.files import fingerprint, hash_tree, sha256_file, write_json
from tfci.base.findings import Finding
from tfci.engine.job import Job


@functools.cache
def _tfci_itself() -> object:
    """The code that judges, and the libraries that it uses: any install changes their folder."""
    pins = resources.PACKAGE.parent / "requirements.txt"
    libraries = Path(sysconfig.get_path("purelib"))
    return (
        hash_tree(resources.PACKAGE),
        sha256_file(pins) if pins.is_file() else None,
        os.stat(libraries).st_mtime_ns if libraries.is_dir() else None,
    )


def surroundings(job: Job) -> object:
    """Return all that any command's result may depend on, besides its arguments and files."""
    run, layout = job.run, job.run.layout
    tools = [layout.support.name, [layout.toolchain.lock.digest(group) for group in layout.groups]]
    place = [run.runner.engine, run.runner.image_id, run.settings.text("TFCI_DOCKER_ARGS")]
    passed = {name: run.runner.env.get(name) for name in run.settings.words("TFCI_PASS_ENV")}
    return _tfci_itself(), tools, place, passed, run.settings.extra


class StepCache:
    def __init__(self, job: Job) -> None:
        assert job.step.inputs is not None
        run, layout = job.run, job.run.layout
        self._job = job
        lane = job.step.lane or run.settings.text("TFCI_PYTHON_VERSION")
        self._file = (
            layout.work / "steps" / f"{fingerprint(run.record.pipeline, job.step.name, lane)}.json"
        )
        commands = [command.line(run.outputs) for command in job.step.commands]
        self._key = fingerprint(surroundings(job), commands, job.step.inputs(job))

    def restore(self) -> bool:
        """Take over the earlier result, if there is one that still holds."""
        try:
            entry = json.loads(self._file.read_bytes())
            if entry["key"] != self._key or entry["products"] != _hashes(
                map(Path, entry["products"])
            ):
                return False
            findings = [Finding(**finding) for finding in entry["findings"]]
        except (OSError, ValueError, KeyError, TypeError):
            return False
        self._job.run.outputs.update(entry["outputs"])
        self._job.record.note, self._job.record.findings = entry["note"], findings
        return True

    def forget(self) -> None:
        self._file.unlink(missing_ok=True)

    def store(self) -> None:
        job = self._job
        entry = {
            "key": self._key,
            "outputs": job.outputs,
            "products": _hashes(job.products),
            "note": job.record.note,
            "findings": [asdict(finding) for finding in job.record.findings],
        }
        write_json(self._file, entry)


def _hashes(paths: Iterable[Path]) -> dict[str, str]:
    return {str(path): sha256_file(path) for path in paths}
