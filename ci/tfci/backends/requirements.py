"""Python packages for a venv: pip resolves them once into the store, and uv installs them."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tfci.backends import pip_settings
from tfci.base.errors import CheckError, MachineError
from tfci.base.files import write_text
from tfci.base.network import NETWORK_HINT
from tfci.engine.command import SCRATCH, Command, Ref, Word
from tfci.engine.step import Reuse, Step, Work
from tfci.engine.store import Blob
from tfci.platforms import TARGETS
from tfci.runner.layout import Layout
from tfci.toolchain import pypi

FETCHED = Ref("fetched wheels")
"""The URI of a folder, once `provide_fetched` has filled it. A URI survives blanks and commas."""
_BUILT = SCRATCH / "built"
_SOURCE_ONLY = Ref("requirement")
_UNREACHABLE = ("Retrying (", "ConnectionError", "SSLError")
_NEEDS_FIELDS = (b"name:", b"version:", b"requires-", b"provides-extra:")


@dataclass(frozen=True, kw_only=True)
class Python:
    """One locked Python, and the commands that make venvs of it."""

    version: str
    host: Path
    """The prefix of the one that runs on this machine."""
    target: Path
    """The prefix of the one that can import what is built."""
    subdir: str
    tools: Path
    project: Path
    """Each checkout resolves for itself, as another may use another index for the same names."""
    pip_args: tuple[str, ...] = ()

    @classmethod
    def of(cls, layout: Layout, version: str) -> Python:
        return cls(
            version=version,
            host=layout.python(version),
            target=layout.target_python(version),
            subdir=layout.target.subdir,
            tools=layout.tools,
            project=layout.root,
            pip_args=layout.settings.gates.pip_args,
        )

    @classmethod
    def of_host(cls, layout: Layout, version: str) -> Python:
        """Return the one that runs a build's own tools, also in a cross build."""
        subdir = TARGETS[layout.target.host].subdir
        return replace(cls.of(layout, version), target=layout.python(version), subdir=subdir)

    @property
    def pinned(self) -> Path:
        """The folder of the wheels that the lock pins for it."""
        return self.target / pypi.WHEELHOUSE

    @property
    def site_packages(self) -> Path:
        """From a venv's root."""
        return Path("lib", f"python{self.version}", "site-packages")

    @property
    def locked(self) -> Path:
        """The site-packages in which the lock's test packages are installed."""
        return self.target / self.site_packages

    @property
    def markers(self) -> dict[str, str]:
        """Where it differs, for a requirement's markers, from the Python that runs tfci."""
        version = self.version.removesuffix("t")
        markers = {"python_version": version, "python_full_version": f"{version}.99"}
        if self.subdir == "linux-aarch64":
            markers["platform_machine"] = "aarch64"
        return markers

    def create_venv(self, venv: Path | Ref, *options: str) -> Command:
        python = f"--python={self.target / 'bin' / 'python3'}"
        return Command([*pypi.uv(self.tools), "venv", "--quiet", python, *options, venv])

    def install(self, venv: Path | Ref, *arguments: Word, when: str = "") -> Command:
        """Return the command that installs with no index, from what `arguments` name."""
        options = ["--no-cache", "--no-index", "--only-binary=:all:"]
        # That metadata holds the time, so two installs of one wheel would differ.
        options.append("--no-installer-metadata")
        argv = [*pypi.uv(self.tools), "pip", "install", "--python", venv, *options, *arguments]
        # uv unpacks there, and can link the files into the venv only on the same mount.
        return Command(argv, env={"TMPDIR": SCRATCH}, when=when)

    @property
    def fetching(self) -> list[Command]:
        """The commands of `Fetch`, which a step that includes one must declare."""
        pip = pypi.pip(self.host)
        wanted: list[Word] = ["--requirement", SCRATCH / "requirements.txt"]
        options = [*pypi.options_for(self.subdir), *self.pip_args]
        download: list[Word] = [*pip, "download", *options, "--dest", SCRATCH / "wheels", *wanted]
        build: list[Word] = [*pip, "wheel", "--no-deps", *self.pip_args, "--wheel-dir", _BUILT]
        config: dict[str, Word] = {"PIP_CONFIG_FILE": SCRATCH / "pip.conf", "PIP_NO_CACHE_DIR": "1"}
        when = "for each that has no wheel"
        return [
            Command(download, on_host=True, when="if they were not fetched before"),
            pip_settings.list_command(self.tools),
            # This runs a stranger's code, which must not see the caller's files and variables.
            Command([*build, "--", _SOURCE_ONLY], cwd=SCRATCH, env=config, when=when),
        ]


@dataclass(frozen=True, kw_only=True)
class Fetch(Step[tuple[Blob, ...]]):
    """Resolves requirements to wheels, which later runs then find in the store."""

    reuse = Reuse.ALWAYS

    python: Python
    what: str
    """What they are, for a message, such as "The wheel's dependencies"."""
    requirements: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    """Versions to keep to, for those packages that are needed."""
    needs_of: Blob | None = None
    """A wheel whose dependencies are wanted too, as `needs_only` gives it."""
    extras: tuple[str, ...] = ()

    def commands(self) -> Sequence[Command]:
        return self.python.fetching

    def run(self, work: Work) -> tuple[Blob, ...]:
        lines = list(self.requirements)
        if self.needs_of:
            uri = work.take(self.needs_of).as_uri()
            name = self.needs_of.name.partition("-")[0]
            lines.append(f"{with_extras(name, self.extras)} @ {uri}")
        if not lines:
            return ()
        built = Path(work.resolve(_BUILT))
        built.mkdir()
        lines += ["--constraint constraints.txt", f"--find-links {built.as_uri()}"]
        write_text(work.scratch / "requirements.txt", "\n".join(lines) + "\n")
        write_text(work.scratch / "constraints.txt", "\n".join(self.constraints) + "\n")
        self._download(work)
        own = self.needs_of.name if self.needs_of else ""
        wheels = sorted((work.scratch / "wheels").glob("*.whl"))
        return tuple(work.keep(wheel) for wheel in wheels if wheel.name != own)

    def _download(self, work: Work) -> None:
        """pip takes only wheels for another platform, so build each one that it does not find.

        A wheel with native code would be tagged for this host alone, and pip still refuses it.
        """
        download = self.python.fetching[0]
        tried = []
        while work.attempt(download) != 0:
            work.check_disk()
            if any(sign in work.log.tail for sign in _UNREACHABLE):
                raise MachineError(f"{self.what}: pip cannot reach the index.", hint=NETWORK_HINT)
            missing = re.search(r"No matching distribution found for (.+)", work.log.tail)
            if missing and missing[1] not in tried:
                tried.append(missing[1])
                if self._build(work, missing[1]):
                    continue
            raise CheckError(
                f"{self.what} cannot be installed.",
                hint=f"Each must have a manylinux wheel for Python {self.python.version}, "
                "or be pure Python.",
            )

    def _build(self, work: Work, requirement: str) -> bool:
        work.provide(_SOURCE_ONLY, requirement)
        config = pip_settings.share(work, self.python.tools)
        try:
            return work.attempt(self.python.fetching[-1]) == 0
        finally:
            config.unlink()


def provide_fetched(work: Work, wheels: Sequence[Blob]) -> None:
    folder = work.scratch / "fetched"
    folder.mkdir(exist_ok=True)
    for wheel in wheels:
        work.take(wheel, folder)
    work.provide(FETCHED, folder.as_uri())


def with_extras(name: str, extras: Sequence[str]) -> str:
    return f"{name}[{','.join(extras)}]" if extras else name


def needs_only(work: Work, wheel: Path) -> Blob:
    """Return an empty wheel that needs what `wheel` needs. It stays the same when code changes."""
    name, version = wheel.name.split("-")[:2]
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(wheel) as archive:
        found = [n for n in archive.namelist() if n.partition(".dist-info/")[2] == "METADATA"]
        found = [n for n in found if n.count("/") == 1]
        if len(found) != 1:
            raise CheckError(f"{wheel.name} cannot be installed: it has no single METADATA file.")
        header = archive.read(found[0]).replace(b"\r\n", b"\n").partition(b"\n\n")[0]
    fields = [line for line in header.split(b"\n") if line.lower().startswith(_NEEDS_FIELDS)]
    files = {
        "METADATA": b"\n".join([b"Metadata-Version: 2.1", *fields, b""]),
        "WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": b"",
    }
    path = work.scratch / "needs.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for file, content in files.items():
            archive.writestr(zipfile.ZipInfo(f"{info}/{file}"), content)
    return work.keep(path, f"{name}-{version}-py3-none-any.whl")
