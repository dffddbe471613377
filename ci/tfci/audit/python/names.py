"""What a file's path says about it as a module. Imports only the standard library."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_LIBRARY_FOLDER = re.compile(r"[^/]+\.data/(?:pure|plat)lib/")
# A migration such as 0001_initial.py is imported, though no `import` statement could name it.
_MODULE_FILE = re.compile(r"((?:\w+/)*\w+)(?:\.pyc?|(?:\.[\w-]+)?\.(?:so|pyd))")
_TESTS = re.compile(r"(\w*_|unit)?tests?(_\w+|data|suite|cases|files)?|conftest|fixtures?", re.I)
_SAMPLES = re.compile(
    r"_*(examples?|samples|demos?|tutorials?|templates|benchmarks?|bench|docs?)", re.I
)
# At the top, a name such as demo or pytest_examples is the project's own.
_TOP_SAMPLES = re.compile(r"tests?|test_\w+|\w+_tests|conftest|examples|samples|benchmarks?|docs?")
_VENDORED = re.compile(r"(\w*_)?(vendor(ed|s)?|third_?party\w*|extern(als?)?|bundled)_*", re.I)


def import_path(member: str) -> str:
    """Return a member's path below site-packages, if that is where it is installed."""
    match = _LIBRARY_FOLDER.match(member)
    return member[match.end() :] if match else member


def module_of(member: str) -> str:
    """Return the dotted name that imports this member, or "" if none does."""
    if not member.endswith((".py", ".pyc", ".so", ".pyd")) or "__pycache__/" in member:
        return ""
    match = _MODULE_FILE.fullmatch(import_path(member))
    if not match:
        return ""
    return match[1].removesuffix("/__init__").replace("/", ".")


def modules_in(members: Iterable[str]) -> dict[str, str]:
    """Return the member for each module. Python prefers a package to a file of its name."""
    modules: dict[str, str] = {}
    for member in members:
        name = module_of(member)
        if name and (name not in modules or _rank(member) > _rank(modules[name])):
            modules[name] = member
    return modules


def _rank(member: str) -> tuple[bool, bool]:
    # Where mypyc or Cython left the source beside the extension, the source is what can be read.
    return is_package_file(member), member.endswith(".py")


def is_package_file(member: str) -> bool:
    return "/__init__." in member


def parents(module: str) -> Iterator[str]:
    """Yield the packages around a module, the nearest first."""
    while module := module.rpartition(".")[0]:
        yield module


def is_sample(path: str) -> bool:
    """Whether a path or a dotted name lies among tests, examples or documentation."""
    top, *inner = re.split(r"[./]", path.removeprefix("src/").replace("-", "_"))
    if _TOP_SAMPLES.fullmatch(top):
        return True
    return any(_TESTS.fullmatch(part) or _SAMPLES.fullmatch(part) for part in inner)


def is_vendored(module: str) -> bool:
    return any(_VENDORED.fullmatch(part) for part in module.split(".")[1:])


def is_public(module: str) -> bool:
    """Whether a user is meant to import it."""
    is_private = any(part.startswith("_") for part in module.removesuffix(".__main__").split("."))
    is_build_script = module.rpartition(".")[2] == "setup"
    return not (is_private or is_build_script or is_sample(module) or is_vendored(module))


def outermost(modules: Iterable[str]) -> list[str]:
    """Leave out each module whose package is among them too."""
    names = set(modules)
    return sorted(name for name in names if names.isdisjoint(parents(name)))
