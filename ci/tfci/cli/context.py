"""What a command gets from the outside world. Each part is made when it is first asked for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tfci.base.cache import Cache

if TYPE_CHECKING:
    from tfci.settings import Settings
    from tfci.settings.project import Project
    from tfci.toolchain import Toolchain
    from tfci.toolchain.lock import Lock


@dataclass
class Context:
    environ: Mapping[str, str]
    cwd: Path
    argv: list[str] = field(default_factory=list)
    project_dir: Path | None = None
    """Where to look for the project, if not in `cwd`. The drivers set it."""
    envs_dir: Path | None = None
    dry_run: bool = False
    from_checkout: bool = False
    """Whether tfci runs from its sources, and must install its own Python packages."""
    _settings: dict[bool, Settings] = field(default_factory=dict, init=False)

    def project(self) -> Project:
        from tfci.settings.project import find_project

        start = self.cwd if self.envs_dir else self.project_dir or self.cwd
        return find_project(start.resolve(), self.envs_dir)

    def settings(self, *, complete: bool = True) -> Settings:
        """Return the settings. With `complete`, they must name a Python and a platform."""
        if True not in self._settings and complete not in self._settings:
            from tfci.settings.resolve import resolve

            project = self.project()
            self._settings[complete] = resolve(project, self.environ, self.cwd, complete=complete)
        return self._settings.get(True) or self._settings[complete]

    @property
    def command_line(self) -> list[str]:
        """The arguments, without the `--project` that a driver adds."""
        return self.argv[2:] if self.argv[:1] == ["--project"] else self.argv

    def with_variables(self, **variables: str) -> Context:
        """Return the context that a caller who had also exported `variables` would get."""
        return replace(self, environ={**self.environ, **variables})

    def mask(self, text: str) -> str:
        from tfci.base.secrets import Masker

        known = [settings.mask for settings in self._settings.values()]
        return (known[-1] if known else Masker.for_values(self.environ))(text)

    @property
    def cache(self) -> Cache:
        return self.settings(complete=False).cache

    def need_packages(self) -> None:
        """Make tfci's third-party packages importable. Call it before importing any."""
        if self.from_checkout:
            from tfci.cli.bootstrap import activate

            activate(self.cache, self.environ)

    def toolchain(self, pinned: Lock | None = None) -> Toolchain:
        """Return the project's toolchain; outside a project, tfci's default one."""
        from tfci.base.errors import UsageError
        from tfci.platforms import this_machine
        from tfci.toolchain import Toolchain, lock

        settings = self.settings(complete=False)
        path, origin = (
            settings.path("TFCI_TOOLCHAIN_LOCK"),
            settings.values["TFCI_TOOLCHAIN_LOCK"].origin,
        )
        if pinned is None and origin != "default" and not path.is_file():
            raise UsageError(
                f"{origin}: the toolchain lock {path} does not exist.",
                hint="Correct TFCI_TOOLCHAIN_LOCK, or make the file with `tfci lock`.",
            )
        host = this_machine()
        if pinned is None and host is not None and host.system == "macos":
            pinned = lock.load(path).for_host(host)
        return Toolchain(
            pinned or lock.load(path),
            settings.cache,
            channel=settings.text("TFCI_CONDA_CHANNEL") or "conda-forge",
            environ=self.environ,
            need_packages=self.need_packages,
        )
