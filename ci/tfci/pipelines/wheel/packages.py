"""Says which packages of the source the wheel lacks, as one that was added later may be."""

from __future__ import annotations

import zipfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tfci.backends import WheelJob, checkout
from tfci.backends.testing.inside.imports import is_test
from tfci.base.findings import Finding
from tfci.base.names import installed_path
from tfci.engine.graph import Output
from tfci.engine.step import Reuse, Step, Work
from tfci.engine.store import Blob

_MOST_SHOWN = 10
_SCRIPTS = ("setup.py", "conftest.py", "noxfile.py", "build.py")


def add_packages(job: WheelJob, wheel: Output[Blob]) -> Output[None]:
    step = ComparePackages(wheel=wheel, root=job.layout.root, output_dir=job.settings.output_dir)
    return job.lane.add("packages", "find each package of the source in the wheel", step)


@dataclass(frozen=True, kw_only=True)
class ComparePackages(Step[None]):
    reuse = Reuse.NEVER

    wheel: Output[Blob]
    root: Path
    output_dir: Path

    def run(self, work: Work) -> None:
        with zipfile.ZipFile(work.take(work[self.wheel])) as archive:
            shipped = [PurePosixPath(installed_path(name)) for name in archive.namelist()]
        files = [
            f for f in checkout.walk(self.root, without=[self.output_dir]) if f.suffix == ".py"
        ]
        files = checkout.not_ignored(self.root, work.runner.toolchain.environ, files)
        work.report(
            Finding(
                rule="package-not-shipped",
                severity="warning",
                path=str(path),
                message="The source has it, but it is NOT in the wheel.",
                fix="If the wheel's users need it, add it to what the build packs.",
            )
            for path in left_out(self.root, files, shipped)[:_MOST_SHOWN]
        )


def left_out(
    root: Path, files: Sequence[PurePosixPath], shipped: Collection[PurePosixPath]
) -> list[PurePosixPath]:
    """Return the outermost packages and modules that lie beside or within those of the wheel."""
    # A module may be shipped compiled.
    modules = {p.parent / p.name.partition(".")[0] for p in shipped if p.suffix in (".py", ".so")}
    present = modules | {folder for module in modules for folder in module.parents}
    packages = {file.parent for file in files if file.name == "__init__.py"}
    missing = set()
    for start in _import_roots(root, files, modules, packages):
        for file in files:
            if not file.is_relative_to(start) or file.name in _SCRIPTS:
                continue
            module = file.relative_to(start).with_suffix("")
            if module in modules or is_test(".".join(module.parts)) or module.stem[:5] == "test_":
                continue
            outermost = next(
                p for p in [*reversed(module.parents), module] if p not in present or p == module
            )
            place = file if outermost == module else start / outermost
            if not all(part.isidentifier() for part in module.parts):
                continue
            # The project's root also holds scripts and folders that nobody imports.
            is_loose = not start.parts and len(outermost.parts) == 1 and place not in packages
            if not is_loose and not checkout.is_aside(root, place / "__init__.py"):
                missing.add(place)
    return sorted(missing)


def _import_roots(
    root: Path,
    files: Sequence[PurePosixPath],
    modules: Collection[PurePosixPath],
    packages: Collection[PurePosixPath],
) -> set[PurePosixPath]:
    """Return the folders, such as src, below which the wheel's modules have the same paths."""
    roots = {PurePosixPath(), PurePosixPath("src")}
    for file in files:
        for folder in file.parents[1:]:
            is_shipped = file.relative_to(folder).with_suffix("") in modules
            if is_shipped and not checkout.is_aside(root, folder / "__init__.py"):
                roots.add(folder)
    return {folder for folder in roots if folder not in packages or not folder.parts}
