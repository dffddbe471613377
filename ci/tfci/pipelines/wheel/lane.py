"""One wheel's way through the pipeline: one Python and one distribution name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.base.files import copy_file, remove_tree, sha256_file
from tfci.engine import Command, Ref, Step, run_commands
from tfci.engine.job import Job
from tfci.pipelines.version import version_options
from tfci.runner.layout import Layout
from tfci.settings import Settings
from tfci.settings.official import facts


@dataclass(frozen=True, kw_only=True)
class Lane:
    title: str
    """Empty when the run has one lane."""
    settings: Settings
    layout: Layout
    extra_name: str = ""
    given: Path | None = None
    """A wheel that was built elsewhere."""
    version_suffix: str = ""
    check_reproducible: bool = False
    force: bool = False

    @property
    def python(self) -> str:
        return self.settings.text("TFCI_PYTHON_VERSION")

    @property
    def folder(self) -> Path:
        return self.layout.wheel_dir("-".join(filter(None, [self.python, self.extra_name])))

    @property
    def built(self) -> Ref:
        return self._ref("built wheel")

    @property
    def wheel(self) -> Ref:
        """The final file: the one that every gate sees, and that is shipped."""
        return self._ref("wheel")

    def _ref(self, name: str) -> Ref:
        return Ref(f"{name} {self.title}".strip())

    def provide_wheel(self, job: Job, path: Path) -> None:
        job.provide(self.wheel, path)
        job.provide(self._ref("sha256"), sha256_file(path))
        job.products.append(path)

    def sha256(self, job: Job) -> str:
        return job.run.outputs[self._ref("sha256").name]

    def keep(self, source: Path, stage: str) -> Path:
        """Return a copy of `source` that is the only file in the folder `stage`."""
        remove_tree(self.folder / stage)
        copy_file(source, self.folder / stage / source.name)
        return self.folder / stage / source.name

    def keep_given(self) -> None:
        """Copy a given wheel at once: it may lie in the output folder, which is cleared."""
        if self.given is not None:
            self.keep(self.given, "given")

    @property
    def bazel_options(self) -> list[str]:
        """The same for the build and the tests, so that Bazel keeps its analysis."""
        name = self.settings.words("TFCI_BUILD_PIP_PACKAGE_WHEEL_NAME_ARG")
        if self.extra_name:
            name = [f"--repo_env=WHEEL_NAME={self.extra_name}"]
        base = self.settings.words("TFCI_BUILD_PIP_PACKAGE_BASE_ARGS")
        return [*base, *map(self.renamed, name), *version_options(self.version_suffix)]

    def renamed(self, text: str) -> str:
        """ci/official publishes its nightlies under other names."""
        if self.settings.on("TFCI_NIGHTLY_UPDATE_VERSION_ENABLE"):
            for release, nightly in facts(self.settings.project).nightly_names.items():
                text = text.replace(release, nightly, 1)
        return text

    @property
    def bazel_env(self) -> dict[str, str]:
        if not self.title:
            return {}
        return {"HERMETIC_PYTHON_VERSION": self.python, "HERMETIC_WHEEL_DIR": str(self.folder)}

    def profile(self, name: str) -> str:
        """Return the name for a Bazel profile. The first lane's build has the plain one."""
        is_first = self.python == self.layout.pythons[0] and not self.extra_name
        return name if is_first else f"{name}-{self.folder.name}"

    def tool(self, *arguments: str | Path | Ref) -> list[str | Path | Ref]:
        """Return the command for a Python module among the locked tools."""
        return [self.layout.tools / "bin" / "python3", "-I", "-m", *arguments]

    def step(
        self,
        name: str,
        does: str,
        *commands: Command,
        action: Callable[[Job], None] = run_commands,
        switch: str = "",
        depends_on: Callable[[Job], object] | Sequence[str] | None = None,
    ) -> Step:
        """`depends_on` makes the step cacheable, by the wheel and the settings that it names."""

        def inputs(job: Job) -> object:
            if callable(depends_on):
                return depends_on(job)
            return self.sha256(job), [self.settings.text(name) for name in depends_on or ()]

        is_off = switch and not self.settings.on(switch)
        return Step(
            name=name,
            does=does,
            commands=commands,
            action=action,
            lane=self.title,
            off=f"{switch} is off: {self.settings.values[switch].origin}" if is_off else "",
            inputs=None if depends_on is None else inputs,
        )
