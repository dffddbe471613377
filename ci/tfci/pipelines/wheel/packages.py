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
from tfci.engine.graph import Maybe, Output
from tfci.engine.step import Reuse, Step, Work
from tfci.engine.store import Blob

_MOST_SHOWN = 10
_SCRIPTS = ("setup.py", "conftest.py", "noxfile.py", "build.py")
_Parts = tuple[str, ...]
"""A path with no suffix. On a large project, pathlib would take longer than all the rest."""


def add_packages(
    job: WheelJob, wheel: Output[Blob], *, behind: Sequence[Output[object]]
) -> Output[None]:
    step = ComparePackages(
        wheel=wheel,
        root=job.layout.root,
        output_dir=job.settings.output_dir,
        behind=[Maybe(output) for output in behind],
    )
    return job.lane.add("packages", "find each package of the source in the wheel", step)


@dataclass(frozen=True, kw_only=True)
class ComparePackages(Step[None]):
    reuse = Reuse.NEVER

    wheel: Output[Blob]
    root: Path
    output_dir: Path
    behind: Sequence[Maybe[object]]
    """The install. Two threads that each look at many files only pass the GIL to and fro."""

    def run(self, work: Work) -> None:
        with zipfile.ZipFile(work.run.store.peek(work[self.wheel].sha256)) as archive:
            shipped = [PurePosixPath(installed_path(name)) for name in archive.namelist()]
        files = list(checkout.walk(self.root, without=[self.output_dir], endings=(".py",)))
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
    modules = {
        (*p.parts[:-1], p.name.partition(".")[0]) for p in shipped if p.suffix in (".py", ".so")
    }
    present = {module[:length] for module in modules for length in range(len(module) + 1)}
    sources = [(*file.parts[:-1], file.stem) for file in files]
    packages = {source[:-1] for source in sources if source[-1] == "__init__"}
    missing = set()
    for start in _import_roots(root, sources, modules, packages):
        for file, source in zip(files, sources, strict=True):
            module = source[len(start) :]
            if source[: len(start)] != start or not module or file.name in _SCRIPTS:
                continue
            if module in modules or is_test(".".join(module)) or module[-1].startswith("test_"):
                continue
            if not all(part.isidentifier() for part in module):
                continue
            folders = (module[:length] for length in range(len(module)))
            outermost = next((folder for folder in folders if folder not in present), module)
            is_whole_folder = outermost != module
            # The project's root also holds scripts and folders that nobody imports.
            is_package = is_whole_folder and outermost in packages
            if not start and len(outermost) == 1 and not is_package:
                continue
            missing.add(PurePosixPath(*start, *outermost) if is_whole_folder else file)
    return sorted(path for path in missing if not checkout.is_aside(root, path / "__init__.py"))


def _import_roots(
    root: Path, sources: Sequence[_Parts], modules: Collection[_Parts], packages: Collection[_Parts]
) -> set[_Parts]:
    """Return the folders, such as src, below which the wheel's modules have the same paths."""
    found = {s[:cut] for s in sources for cut in range(len(s) - 1) if s[cut:] in modules}
    roots = {f for f in found if not checkout.is_aside(root, PurePosixPath(*f, "__init__.py"))}
    return {(), *(folder for folder in {("src",), *roots} if folder not in packages)}
