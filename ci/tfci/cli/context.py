"""What a command gets from the outside world.

Each part is imported and made when it is first asked for. `tfci audit` needs none of them, and
would spend a quarter of its time for a small wheel on their imports.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tfci.base.errors import UsageError

if TYPE_CHECKING:
    from tfci.base.cache import Cache
    from tfci.platforms import Target
    from tfci.settings import Settings
    from tfci.settings.conventions import Fallbacks, Value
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
    export: Project | None = None
    """For a release, the project in the export of its commit."""
    _settings: dict[bool, Settings] = field(default_factory=dict, init=False)

    def project(self) -> Project:
        from tfci.settings.project import find_project

        if self.export:
            return self.export
        start = self.cwd if self.envs_dir else self.project_dir or self.cwd
        return find_project(start.resolve(), self.envs_dir)

    def settings(self, *, complete: bool = True) -> Settings:
        """Return the settings. With `complete`, they must name a Python and a platform."""
        if True not in self._settings and complete not in self._settings:
            self._settings[complete] = self._resolve(complete)
        return self._settings.get(True) or self._settings[complete]

    def _resolve(self, complete: bool) -> Settings:
        from tfci.adopt import official
        from tfci.audit.rules import require_known
        from tfci.settings.resolve import resolve
        from tfci.settings.variables import Gates

        project = self.project()
        settings = resolve(
            project,
            self.environ,
            self.cwd,
            complete=complete,
            conventions=official.conventions(project),
            fallbacks=self._read_cibuildwheel,
            arguments=self.argv,
        )
        try:
            require_known(settings.gates.waive)
        except UsageError as error:
            place = f"{settings.origin(Gates.waive)}: {Gates.waive}"
            raise UsageError(settings.mask(f"{place}: {error.message}"), hint=error.hint) from None
        return settings

    def _read_cibuildwheel(
        self, python: str, target: Target, values: Mapping[str, Value]
    ) -> Fallbacks:
        from tfci.adopt import cibuildwheel

        given = [name for name, value in values.items() if value.origin != "default"]
        root = self.project().root
        return cibuildwheel.read(
            root, python, target, given=given, need_packages=self.need_packages
        )

    @property
    def command_line(self) -> list[str]:
        """The arguments, without the `--project` that a driver adds."""
        return self.argv[2:] if self.argv[:1] == ["--project"] else self.argv

    def with_variables(self, **variables: str) -> Context:
        """Return the context that a caller who had also exported `variables` would get."""
        environ = {**self.environ, **variables}
        return self if environ == self.environ else replace(self, environ=environ)

    def mask(self, text: str) -> str:
        from tfci.base.secrets import Masker

        known = [settings.mask for settings in self._settings.values()]
        return (known[-1] if known else Masker.for_values(self.environ, arguments=self.argv))(text)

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
        from tfci.platforms import this_machine
        from tfci.settings.variables import Tools
        from tfci.toolchain import Toolchain, lock

        settings = self.settings(complete=False)
        path, origin = settings.toolchain.lock, settings.origin(Tools.lock)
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
            channel=settings.toolchain.channel or Tools.channel.default,
            environ=self.environ,
            need_packages=self.need_packages,
        )
