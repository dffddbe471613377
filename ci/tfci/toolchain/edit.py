"""Changes to a lock. Each keeps every pin that it does not have to move."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from tfci.base.errors import UsageError, did_you_mean
from tfci.platforms import Target, pythons, split_variant, this_machine
from tfci.toolchain import Toolchain, npm, python_group, sources
from tfci.toolchain.lock import Group, Lock
from tfci.toolchain.solve import solve_conda, solve_pypi, spec_name


def requirement_name(text: str) -> str:
    try:
        requirement = Requirement(text)
    except InvalidRequirement as error:
        raise UsageError(
            f"{text!r} is not a Python requirement.", hint="Write NAME or NAME==VERSION."
        ) from error
    if requirement.url:
        raise UsageError(f"{requirement.name} names a URL.", hint="A lock holds no URLs.")
    return canonicalize_name(requirement.name)


def test_groups(lock: Lock) -> list[str]:
    """Return each Python's group of test packages, the oldest Python first.

    A free-threaded Python is not among them, as many packages have no wheels for it.
    """
    names = (name for name in lock.groups if re.fullmatch(r"py3\d+-test", name))
    return sorted(names, key=lambda name: (len(name), name))


def _merged(
    old: Sequence[str], new: Sequence[str], name_of: Callable[[str], str], *, remove: bool
) -> list[str]:
    specs = {name_of(spec): spec for spec in old}
    for spec in new:
        name = name_of(spec)
        if not remove:
            # A bare name keeps the bounds that the package has.
            specs[name] = specs.get(name, spec) if spec.lower() == name else spec
        elif specs.pop(name, None) is None:
            asked = f"The group asks for: {', '.join(specs) or 'nothing'}."
            raise UsageError(
                f"Cannot remove {name}: the group does not ask for it.",
                hint=did_you_mean(name, specs, otherwise=asked),
            )
    return list(specs.values())


class Editor:
    """Edits the groups of `toolchain.lock` in memory."""

    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain = toolchain
        self.groups = toolchain.lock.groups

    def change_conda(self, name: str, specs: Sequence[str], *, remove: bool, update: bool) -> None:
        group = self.groups[name]
        if group.extends and specs:
            raise UsageError(
                f"The group {name} takes its conda packages from {group.extends}.",
                hint=f"Use --group {group.extends}, or --pypi for a Python package.",
            )
        names = {spec_name(spec) for spec in specs}
        free = _freed(names, {p.name for p in group.packages}, update=update)
        wanted = _merged(group.specs, _asked(specs, free, spec_name), spec_name, remove=remove)
        keep = [package for package in group.packages if package.name not in free]
        self.groups[name] = solve_conda(self._toolchain, replace(group, specs=wanted), keep=keep)

    def change_pypi(self, name: str, specs: Sequence[str], *, remove: bool, update: bool) -> None:
        group = self.groups[name]
        names = {requirement_name(spec) for spec in specs}
        free = _freed(names, {canonicalize_name(p.name) for p in group.pypi}, update=update)
        asked = _asked(specs, free, requirement_name)
        if asked:  # A merge keeps one line for a package, and a build may have one for each marker.
            merged = _merged(group.pypi_specs, asked, requirement_name, remove=remove)
            group = replace(group, pypi_specs=merged)
        if not group.pypi_specs:
            self.groups[name] = replace(group, pypi=[])
            return
        keep = [p for p in group.pypi if canonicalize_name(p.name) not in free]
        with self._python_of(name) as (toolchain, base):
            self.groups[name] = solve_pypi(toolchain, toolchain.prefix(base), group, keep=keep)

    def pin_exactly(self, name: str, python: str, specs: Sequence[str], *, update: bool) -> None:
        """Let the group ask for just those PyPI packages, on that Python. One may be named twice."""
        for spec in specs:
            requirement_name(spec)  # For its errors.
        group = self.groups.setdefault(name, Group(extends=python_group(python)))
        with self._python_of(name) as (toolchain, base):
            self.groups[name] = solve_pypi(
                toolchain,
                toolchain.prefix(base),
                replace(group, pypi_specs=list(specs)),
                keep=[] if update else group.pypi,
            )

    def change_sources(self, name: str, specs: Sequence[str], *, remove: bool) -> None:
        pinned = {package.name: package for package in self.groups[name].sources}
        _merged([*pinned], specs, requirement_name, remove=remove)  # For its errors.
        for spec in specs:
            source = requirement_name(spec)
            if remove:
                del pinned[source]
            else:
                self._toolchain.ensure("tools")
                pinned[source] = sources.resolve(self._toolchain, source, spec)
        self.groups[name] = replace(self.groups[name], sources=[pinned[n] for n in sorted(pinned)])

    def change_npm(self, name: str, specs: Sequence[str], *, remove: bool) -> None:
        pinned = {package.name: package for package in self.groups[name].npm}
        _merged([*pinned], specs, npm.spec_name, remove=remove)  # For its errors.
        if remove:
            gone = {npm.spec_name(spec) for spec in specs}
            pinned = {key: package for key, package in pinned.items() if key not in gone}
        else:
            self.change_conda(name, ["nodejs"], remove=False, update=False)
            bare = Lock(groups={name: replace(self.groups[name], sources=[], npm=[])})
            with contextlib.closing(self._toolchain.with_lock(bare)) as toolchain:
                toolchain.ensure(name)
                for spec in specs:
                    package = npm.resolve(toolchain.prefix(name), spec, toolchain.environ)
                    pinned[package.name] = package
        self.groups[name] = replace(self.groups[name], npm=[pinned[n] for n in sorted(pinned)])

    def start_variant(self, name: str, target: Target) -> str:
        """Return the name of the group's variant for `target`, having made an empty one if need be."""
        if not target.subdir:
            raise UsageError(
                f"conda has no packages for {target.title}.",
                hint=f"Pin a library's source instead: --group {target.variant(name)} --source SPEC.",
            )
        base = self._toolchain.lock.group(name)
        empty = Group(
            extends=base.extends and target.variant(base.extends),
            platform=target.subdir,
            glibc=base.glibc,
            dependencies=base.dependencies,
        )
        self.groups.setdefault(target.variant(name), empty)
        return target.variant(name)

    def follow(self, name: str, target: Target) -> None:
        """Let the group's variant for `target` ask for all that the group does."""
        base, variant = self.groups[name], self.start_variant(name, target)
        if base.extends:
            self.follow(base.extends, target)
        elif not {*base.specs} <= {*self.groups[variant].specs}:
            self.change_conda(variant, base.specs, remove=False, update=False)
        # Starting from the group's own pins gives both platforms the same versions.
        self.groups[variant] = replace(self.groups[variant], pypi_specs=[], pypi=base.pypi)
        self.change_pypi(variant, base.pypi_specs, remove=False, update=False)

    def add_headers(self, name: str, target: Target) -> None:
        """Give the Python of a group of test packages a variant that serves only for compiling."""
        base = self.groups[name].extends
        python = [spec for spec in self.groups[base].specs if spec_name(spec) == "python"]
        variant = self.start_variant(base, target)
        self.groups[variant] = replace(self.groups[variant], dependencies=False)
        self.change_conda(variant, python, remove=False, update=False)

    def add_python(self, version: str) -> None:
        """Add that Python, with the test packages that the newest one has."""
        base, tests = python_group(version), python_group(version, tests=True)
        if base not in self.groups:
            # From 3.13 on, the same version also has a free-threaded build.
            has_two_builds = pythons.minor(version) >= pythons.FIRST_FREE_THREADED
            build = f" *_{pythons.abi_tag(version)}" if has_two_builds else ""
            self.groups[base] = Group()
            specs = [f"python 3.{pythons.minor(version)}.*{build}", "pip"]
            self.change_conda(base, specs, remove=False, update=False)
        if tests not in self.groups:
            newest = self.groups[test_groups(self._toolchain.lock)[-1]]
            self.groups[tests] = Group(extends=base)
            self.change_pypi(tests, newest.pypi_specs, remove=False, update=False)

    @contextlib.contextmanager
    def _python_of(self, name: str) -> Iterator[tuple[Toolchain, str]]:
        """Install the group's conda packages alone: markers and tags need the very interpreter."""
        base, target = split_variant(name)
        host = this_machine()
        if target is not None and (host is None or self.groups[name].platform != host.subdir):
            name = base  # The same version for this machine evaluates most markers alike.
        group = replace(self._toolchain.lock.group(name), extends="", pypi=[])
        if not {"python", "pip"} <= {package.name for package in group.packages}:
            raise UsageError(
                f"The group {name} has no Python to install PyPI packages into.",
                hint=f"Run `tfci lock --group {name} python pip` first, or leave --group out.",
            )
        base = self.groups[name].extends or name
        with contextlib.closing(self._toolchain.with_lock(Lock(groups={base: group}))) as toolchain:
            toolchain.ensure(base)
            yield toolchain, base


def _freed(named: set[str], pinned: set[str], *, update: bool) -> set[str]:
    """Return the pins that may move even though nothing conflicts with them."""
    return (named & pinned if named else pinned) if update else set()


def _asked(specs: Sequence[str], free: Collection[str], name_of: Callable[[str], str]) -> list[str]:
    """Updating a package that only came as a dependency does not make it one that is asked for."""
    return [spec for spec in specs if name_of(spec) not in free or spec.lower() != name_of(spec)]


def differences(old: Group, new: Group) -> list[str]:
    def pins(group: Group) -> dict[str, str]:
        conda = {p.name: f"{p.version} {p.build}" for p in group.packages}
        conda |= {f"{p.name} (source)": p.version for p in group.sources}
        conda |= {f"{p.name} (npm)": p.version for p in group.npm}
        return conda | {f"{p.name} (PyPI)": p.version for p in group.pypi}

    before, after = pins(old), pins(new)
    lines = []
    for name in sorted({*before, *after}):
        if name not in after:
            lines.append(f"- {name} {before[name]}")
        elif name not in before:
            lines.append(f"+ {name} {after[name]}")
        elif before[name] != after[name]:
            lines.append(f"  {name} {before[name]} -> {after[name]}")
    return lines
