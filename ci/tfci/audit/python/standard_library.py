"""Which Python and which system has a module of the standard library, whichever Python asks."""

from __future__ import annotations

import sys

from tfci.audit.python.targets import Target

# By the minor version of Python 3. The names with a dot are those that projects often use too early.
_ADDED_IN = {
    7: "contextvars dataclasses contextlib.asynccontextmanager importlib.resources",
    8: """importlib.metadata functools.cached_property functools.singledispatchmethod math.prod
        multiprocessing.shared_memory typing.Final typing.Literal typing.Protocol
        typing.SupportsIndex typing.TypedDict typing.final typing.get_args typing.get_origin
        typing.runtime_checkable""",
    9: """graphlib zoneinfo functools.cache importlib.resources.as_file importlib.resources.files
        math.lcm typing.Annotated""",
    10: """contextlib.aclosing dataclasses.KW_ONLY importlib.metadata.packages_distributions
        inspect.get_annotations itertools.pairwise types.EllipsisType types.NoneType
        types.UnionType typing.Concatenate typing.ParamSpec typing.TypeAlias typing.TypeGuard
        typing.is_typeddict""",
    11: """tomllib asyncio.TaskGroup asyncio.timeout contextlib.chdir datetime.UTC enum.StrEnum
        hashlib.file_digest importlib.resources.abc typing.LiteralString typing.Never
        typing.NotRequired typing.Required typing.Self typing.TypeVarTuple typing.Unpack
        typing.assert_never typing.assert_type typing.dataclass_transform typing.reveal_type""",
    12: "collections.abc.Buffer itertools.batched typing.TypeAliasType typing.override",
    13: "copy.replace typing.NoDefault typing.ReadOnly typing.TypeIs warnings.deprecated",
    14: "annotationlib compression concurrent.interpreters string.templatelib",
    15: "profiling",
}
_REMOVED_IN = {
    8: "macpath",
    9: "dummy_threading fractions.gcd",
    10: """formatter parser symbol collections.Callable collections.Hashable collections.Iterable
        collections.Iterator collections.Mapping collections.MutableMapping
        collections.MutableSequence collections.MutableSet collections.Sequence collections.Set
        collections.Sized""",
    11: "binhex asyncio.coroutine inspect.getargspec",
    12: "asynchat asyncore distutils imp smtpd configparser.SafeConfigParser pkgutil.ImpImporter",
    13: """aifc audioop cgi cgitb chunk crypt imghdr lib2to3 mailcap msilib nis nntplib ossaudiodev
        pipes sndhdr spwd sunau telnetlib uu xdrlib""",
    14: "pkgutil.find_loader pkgutil.get_loader",
    15: "sre_compile sre_constants sre_parse",
}
_ADDED = {name: (3, minor) for minor, text in _ADDED_IN.items() for name in text.split()}
_REMOVED = {name: (3, minor) for minor, text in _REMOVED_IN.items() for name in text.split()}
_ONLY_ON_WINDOWS = {"msvcrt", "winreg", "winsound", "_winapi", "nt"}
_NOT_ON_WINDOWS = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "syslog", "termios", "tty"}

VARYING = frozenset({*_ADDED, *_REMOVED, *_ONLY_ON_WINDOWS, *_NOT_ON_WINDOWS})
"""The modules and names that some Python or system lacks."""
TOP_NAMES = frozenset(
    {*sys.stdlib_module_names, "__main__", "test", *(name for name in VARYING if "." not in name)}
)


def has(name: str, target: Target) -> bool:
    """`name` is one of `VARYING`."""
    if name in _ONLY_ON_WINDOWS:
        return target.system in ("win32", "")
    if name in _NOT_ON_WINDOWS:
        return target.system != "win32"
    return _ADDED.get(name, (0, 0)) <= target.python < _REMOVED.get(name, (4, 0))


def is_bound_to_system(name: str) -> bool:
    return name in _ONLY_ON_WINDOWS or name in _NOT_ON_WINDOWS


def is_removed(name: str) -> bool:
    return name in _REMOVED
