"""Makes clean virtual environments that hold the wheel. Nothing is ever built from source."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import parse_wheel_filename
from packaging.version import VERSION_PATTERN, Version

from tfci.base.errors import CheckError, MachineError
from tfci.base.network import NETWORK_HINT, pip_environment
from tfci.base.process import capture
from tfci.base.secrets import Masker
from tfci.toolchain import Toolchain, pypi, python_group

_TIME_LIMIT = 3600
_ONLY_WHEELS = "--only-binary=:all:"
_VERSION = re.compile(VERSION_PATTERN, re.VERBOSE | re.IGNORECASE)
_UNREACHABLE = re.compile(
    r"Retrying \(|Connection(?:Reset)?Error|connection broken|Max retries|ProxyError|SSLError"
    r"|timed out|HTTP error [45]|No space left|Could not fetch URL"
)


class UnresolvedError(CheckError):
    """pip finds no set of wheels that meets the requirements."""

    @property
    def lacking(self) -> Requirement | None:
        """The requirement for which there was no wheel at all, if that was the cause."""
        match = re.search(r"No matching distribution found for ([^;\n]+)", self.message)
        try:
            return Requirement(match[1]) if match else None
        except InvalidRequirement:
            return None


class Installer:
    def __init__(
        self, wheel: Path, work: Path, toolchain: Toolchain, *, python: str, pip_args: Sequence[str]
    ) -> None:
        group = python_group(python)
        toolchain.ensure(group, "tools")
        self.python_prefix = toolchain.prefix(group)
        self.tools = toolchain.prefix("tools")
        self._wheel, self._work = wheel.absolute(), work
        self._pip_args = pip_args
        self._environment = pip_environment(toolchain.environ)
        self._mask = Masker.for_values(toolchain.environ, arguments=pip_args)

    def alone(self) -> list[Path]:
        return [self._wheel]

    def resolve(self, *pins: str, glibc_minor: int | None = None) -> list[Path]:
        """Return the wheel and its dependencies, for this machine or for an older glibc."""
        folder = Path(tempfile.mkdtemp(prefix="wheels-", dir=self._work))
        # pip does not copy what is there already.
        (folder / self._wheel.name).symlink_to(self._wheel)
        platform = [] if glibc_minor is None else pypi.platform_options(glibc_minor)
        self._pip("download", "--dest", str(folder), *platform, *pins, str(self._wheel))
        return sorted(folder.glob("*.whl"))

    def releases(self, name: str) -> list[Version]:
        """Return the versions that have a wheel for this Python and machine, oldest first."""
        return _versions(self._pip("index", "versions", name))

    def has_source(self, requirement: Requirement) -> bool:
        """Whether pip would find something to build. This only reads the index's listing."""
        try:
            said = self._pip("index", "versions", requirement.name, last="--only-binary=:none:")
        except UnresolvedError:
            return False
        return any(version in requirement.specifier for version in _versions(said))

    def install(self, wheels: Sequence[Path]) -> Path:
        """Return the Python of a new environment with `wheels`, or raise `CheckError`."""
        folder = Path(tempfile.mkdtemp(prefix="venv-", dir=self._work))
        uv = [*pypi.uv(self.tools), f"--cache-dir={self._work / 'unpacked'}"]
        python, base = folder / "bin" / "python", self.python_prefix / "bin" / "python3"
        uris = [wheel.as_uri() for wheel in wheels]
        environment = {"HOME": str(self._work)}
        capture(
            [*uv, "venv", "--no-project", "--python", base, folder],
            what="Making a virtual environment",
            env=environment,
        )
        try:
            capture(
                [*uv, "pip", "install", "--quiet", "--no-deps", "--python", python, *uris],
                what="The installation",
                env=environment,
                timeout=_TIME_LIMIT,
                error=CheckError,
            )
        except CheckError as error:
            if "No space left" in error.message:
                raise MachineError(error.message, hint="Point TMPDIR at a larger disk.") from error
            raise
        return python

    def _pip(self, *words: str, last: str = _ONLY_WHEELS) -> str:
        # The last word on binaries wins, so no option or configuration can allow a source build.
        argv = [*pypi.pip(self.python_prefix), *words, *self._pip_args, last]
        try:
            return capture(
                argv, what="pip", env=self._environment, timeout=_TIME_LIMIT, error=UnresolvedError
            )
        except UnresolvedError as error:
            said = self._mask(error.message)
            if _UNREACHABLE.search(said) or "ERROR: " not in said:
                raise MachineError(said, hint=NETWORK_HINT) from None
            causes = [line.partition("ERROR: ")[2] for line in said.splitlines()]
            raise UnresolvedError("\n".join(filter(None, causes))) from None


def _versions(said: str) -> list[Version]:
    # The pip of Python 3.8 has no --json. A very old release may have no valid version.
    listed = said.partition("Available versions: ")[2].partition("\n")[0].split(", ")
    return sorted(Version(text) for text in listed if _VERSION.fullmatch(text))


def version_among(wheels: Sequence[Path], name: str) -> Version | None:
    parsed = (parse_wheel_filename(wheel.name) for wheel in wheels)
    return next((version for project, version, _, _ in parsed if project == name), None)
