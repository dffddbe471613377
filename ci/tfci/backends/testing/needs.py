"""Works out which packages the tests need, from the settings and the project's own files."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tfci.base.errors import UsageError, did_you_mean
from tfci.base.names import normal_name
from tfci.base.toml import read_toml
from tfci.settings.variables import WheelTests

USUAL_NAMES = ("test", "tests", "testing")
"""What projects call the extra or the dependency group for their tests."""

_WITH_VALUE = (
    *("-r", "--requirement", "-c", "--constraint", "-e", "--editable", "-f", "--find-links"),
    *("-i", "--index-url", "--extra-index-url", "--trusted-host", "--only-binary", "--no-binary"),
)
_FOR_THE_INDEX = re.compile(r"--pre$|-[if]|--((extra-)?index-url|find-links|trusted-host)\b")
_FILE = re.compile(r"(?:-(r|c)|--(r)equirement|--(c)onstraint)[\s=]*(.+)")
_THE_PROJECT = re.compile(
    r"(?:(?:-e|--editable)[\s=]*)?(?:\./?|\{project\}|\{package\})(?:\[(.*)\])?"
)
_HASH = re.compile(r"\s--hash[\s=]+sha256:(\w+)")
_DEEPEST = 20


@dataclass
class Needs:
    """What is to be installed beside the wheel."""

    requirements: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    """Lines of a requirements file that tell pip where to look."""
    hashes: dict[str, list[str]] = field(default_factory=dict)
    """By a package's name, the SHA-256 of each file that may be installed for it."""

    def add_arguments(self, words: Sequence[str], root: Path) -> None:
        """Add the arguments of a `pip install` in the project's root, as cibuildwheel takes them."""
        rest = iter(words)
        for word in rest:
            line = f"{word} {next(rest, '')}" if word in _WITH_VALUE else word
            self._add_line(line.strip(), root, root, str(WheelTests.requires), self.requirements, 0)

    def add_groups(self, names: Sequence[str], root: Path) -> None:
        from packaging.dependency_groups import resolve_dependency_groups
        from packaging.errors import ExceptionGroup

        groups = dependency_groups(root)
        for name in names:
            if normal_name(name) not in map(normal_name, groups):
                raise UsageError(
                    f"The tests need the group {name}, which pyproject.toml does not have.",
                    hint=did_you_mean(name, groups, otherwise="Add it to [dependency-groups]."),
                )
        try:
            self.requirements += resolve_dependency_groups(groups, *names)
        except (ExceptionGroup, ValueError, TypeError) as error:
            cause = getattr(error, "exceptions", [error])[0]
            raise UsageError(
                f"[dependency-groups] of pyproject.toml cannot be read: {cause}",
                hint='A group is a list of requirements, and of {include-group = "name"}.',
            ) from error

    def _add_line(
        self, line: str, root: Path, folder: Path, origin: str, into: list[str], depth: int
    ) -> None:
        if file := _FILE.fullmatch(line):
            name = re.sub(r"^\{(project|package)\}/", "", file[4].strip("'\""))
            is_constraint = "c" in file.groups()[:3]
            self._add_file(folder / name, root, self.constraints if is_constraint else into, depth)
        elif project := _THE_PROJECT.fullmatch(line):
            # The wheel stands for the project itself.
            self.extras += (project[1] or "").replace(",", " ").split()
        elif _FOR_THE_INDEX.match(line):
            self.options.append(line)
        elif line and not re.match(
            r"--(only-binary|prefer-binary|upgrade|require-hashes)|-U$", line
        ):
            requirement = _HASH.sub("", line).strip()
            name = _name_of(requirement, origin)
            into.append(requirement)
            if hashes := _HASH.findall(line):
                self.hashes.setdefault(name, []).extend(hashes)

    def _add_file(self, path: Path, root: Path, into: list[str], depth: int) -> None:
        shown = str(path).removeprefix(f"{root}/")
        if not path.is_file() or depth > _DEEPEST:
            fault = "includes itself" if path.is_file() else "is not among the project's sources"
            raise UsageError(
                f"The tests' requirements name {shown}, which {fault}.",
                hint=f"Give its path from the project's root, or name the packages in {WheelTests.requires}.",
            )
        content = path.read_bytes()
        # `pip freeze > file` writes UTF-16 in PowerShell.
        encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        text = "\n".join(content.decode(encoding, "replace").splitlines())
        for line in (
            re.sub(r"(^|\s)#.*", "", text, flags=re.MULTILINE).replace("\\\n", " ").split("\n")
        ):
            self._add_line(line.strip(), root, path.parent, shown, into, depth + 1)


def dependency_groups(root: Path) -> dict[str, list[str | dict[str, str]]]:
    groups = read_toml(root / "pyproject.toml").get("dependency-groups", {})
    if not isinstance(groups, dict):
        raise UsageError(
            "In pyproject.toml, dependency-groups is not a table.",
            hint="Write [dependency-groups].",
        )
    return groups


def _name_of(requirement: str, origin: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        return normal_name(Requirement(requirement).name)
    except InvalidRequirement as error:
        raise UsageError(
            f"{origin}: {requirement!r} is not a requirement that tfci can fetch.",
            hint=f"Write it like {shlex.quote('pytest>=8')}. Anything else that pip takes, such "
            f"as a folder, can be installed in {WheelTests.before}.",
        ) from error
