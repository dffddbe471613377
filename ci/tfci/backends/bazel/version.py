"""Which Bazel a workspace asks for, by bazelisk's rules, and where that Bazel comes from.

The rules: https://github.com/bazelbuild/bazelisk#how-does-bazelisk-know-which-bazel-version-to-run
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tfci.base.errors import UsageError
from tfci.base.text import shorten
from tfci.settings import Settings
from tfci.toolchain import Toolchain
from tfci.toolchain.lock import Lock

DEFAULT_GROUP = "bazel"
"""Its Bazel runs where nothing asks for a version."""
BAZELISK_GROUP = "bazelisk"
_GROUP = re.compile(r"bazel[0-9]*")
_SETTING = re.compile(r"BAZELISK_\w+|USE_BAZEL_\w+")
_EXACT = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+(rc[0-9]+|-\w+|-pre\.[0-9.]+)?")
_TRACK = re.compile(r"((?:[0-9]+\.){1,2})([x*])")
_OTHER = re.compile(r"latest(-[0-9]+)?|last_rc|last_green|rolling|[a-z0-9]{40}")


@dataclass(frozen=True)
class Value:
    text: str
    origin: str


@dataclass(kw_only=True)
class ChosenBazel:
    source: Literal["lock", "bazelisk", "user"]
    wanted: Value
    """What the workspace asks for. Its text is empty if nothing does."""
    config: Mapping[str, str]
    """Bazelisk's settings, from the environment and its rc files."""
    group: str = ""
    """The locked group that holds this Bazel, if one does."""
    version: str = ""
    """Such as 8.7.0. The set-up fills it in where only the program itself can tell."""
    program: Path | None = None
    """The file that is asked for in place of a version, or that bazelisk has fetched."""

    @property
    def major(self) -> int:
        """It is 0 only until the set-up has asked a Bazel that is not the lock's."""
        return _numbers(self.version)[0] if self.version else 0

    def at_least(self, *numbers: int) -> bool:
        return _numbers(self.version) >= numbers

    def __str__(self) -> str:
        how = {"lock": "from the lock", "bazelisk": "through bazelisk", "user": "of your own"}
        name = " ".join(filter(None, [self.version or self.wanted.text, how[self.source]]))
        return f"{name}, as {self.wanted.origin} asks" if self.wanted.text else name


def choose(settings: Settings, toolchain: Toolchain) -> ChosenBazel:
    config = read_config(settings.root, {**toolchain.environ, **settings.extra})
    wanted = wanted_version(settings.root, config)
    chosen = ChosenBazel(
        source="user", wanted=wanted, config={name: value.text for name, value in config.items()}
    )
    if settings.bazel.program:
        return chosen
    if wanted.text.startswith(("/", "~/")):
        chosen.program = Path(os.path.expanduser(wanted.text))
        return chosen
    _check_form(wanted)
    locked = locked_versions(toolchain.lock)
    if not wanted.text:
        fitting = [DEFAULT_GROUP]
    else:
        fitting = [group for group, version in locked.items() if satisfies(version, wanted.text)]
    if fitting:
        chosen.source, chosen.group = "lock", fitting[-1]
        chosen.version = toolchain.lock.version_of(chosen.group, "bazel")
    else:
        chosen.source = "bazelisk"
    return chosen


def release_of(label: str) -> str:
    """Return the version in what Bazel calls itself. conda-forge's says `8.7.0- (@non-git)`."""
    return label.strip().partition(" ")[0].rstrip("-")


def is_bazel_group(name: str) -> bool:
    return bool(_GROUP.fullmatch(name))


def locked_versions(lock: Lock) -> dict[str, str]:
    """Return each group that holds a Bazel, with its version. The oldest comes first."""
    found = {name: lock.version_of(name, "bazel") for name in lock.groups if is_bazel_group(name)}
    ordered = sorted(found, key=lambda name: _numbers(found[name]))
    return {name: found[name] for name in ordered if found[name]}


def satisfies(version: str, wanted: str) -> bool:
    """Whether `wanted` can mean `version`. `8.x` means a release, and `8.*` a candidate too."""
    is_release = "rc" not in version and "-pre" not in version
    if track := _TRACK.fullmatch(wanted):
        return version.startswith(track[1]) and (is_release or track[2] == "*")
    return is_release if wanted == "latest" else version == wanted


def check_version(version: str, wanted: Value, whose: str) -> None:
    """Refuse a Bazel that is known not to be the wanted one. Only bazelisk knows `last_green`."""
    can_tell = _EXACT.fullmatch(wanted.text) or _TRACK.fullmatch(wanted.text)
    if can_tell and not satisfies(version, wanted.text):
        raise UsageError(
            f"{whose} is version {version}, but {wanted.origin} asks for {wanted.text}.",
            hint="With no TFCI_BAZEL_BIN, tfci runs the version that is asked for.",
        )


def read_config(root: Path, environ: Mapping[str, str]) -> dict[str, Value]:
    """The environment wins over the workspace's .bazeliskrc, and that over the home folder's."""
    layers = [(".bazeliskrc", _read_rc(root / ".bazeliskrc")), ("", environ)]
    if home := environ.get("HOME"):
        layers.insert(0, ("~/.bazeliskrc", _read_rc(Path(home, ".bazeliskrc"))))
    return {
        name: Value(text, file or name)
        for file, layer in layers
        for name, text in layer.items()
        if text and _SETTING.fullmatch(name)
    }


def wanted_version(root: Path, config: Mapping[str, Value]) -> Value:
    if "USE_BAZEL_VERSION" in config:
        return config["USE_BAZEL_VERSION"]
    # Later lines are for comments, or for the program that the first one names.
    words = _text(root / ".bazelversion").split()
    if words:
        return Value(words[0], ".bazelversion")
    fallback = config.get("USE_BAZEL_FALLBACK_VERSION")
    if fallback is None:
        return Value("", "")
    mode, _, text = fallback.text.rpartition(":")
    if mode not in ("", "silent", "warn"):
        raise UsageError(
            f"Nothing names a Bazel version, and USE_BAZEL_FALLBACK_VERSION={fallback.text} "
            "allows no fallback.",
            hint="Write the version into .bazelversion.",
        )
    return Value(text or "latest", "USE_BAZEL_FALLBACK_VERSION")


def wrapper(root: Path, config: Mapping[str, str]) -> Path | None:
    """Return the workspace's script that bazelisk would start in Bazel's place, if it has one."""
    if config.get("BAZELISK_SKIP_WRAPPER"):
        return None
    folder = root / config.get("BAZELISK_WRAPPER_DIRECTORY", "tools").lstrip("/")
    system, cpu = os.uname().sysname.lower(), os.uname().machine.replace("aarch64", "arm64")
    paths = (folder / name for name in (f"bazel.{system}-{cpu}", f"bazel.{cpu}", "bazel"))
    return next((path for path in paths if path.is_file() and os.access(path, os.X_OK)), None)


def _numbers(version: str) -> tuple[int, ...]:
    found = re.match(r"([0-9]+)\.([0-9]+)\.([0-9]+)", version)
    # A build of a commit has no number, and is taken to be newer than any release.
    return tuple(map(int, found.groups())) if found else (sys.maxsize,)


def _check_form(wanted: Value) -> None:
    label = re.sub(r"^[\w.-]+/", "", wanted.text)  # Without the name of a fork.
    is_label = any(form.fullmatch(label) for form in (_EXACT, _TRACK, _OTHER))
    if wanted.text and not is_label:
        raise UsageError(
            f"{wanted.origin} asks for {shorten(wanted.text, 80)!r}, which is no Bazel version.",
            hint="Write one like 8.7.0, 8.x, 9.1.0rc1 or latest.",
        )


def _read_rc(path: Path) -> dict[str, str]:
    pairs = (line.partition("=") for line in _text(path).split("\n"))
    return {name.strip(): text.strip() for name, sign, text in pairs if sign}


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace") if os.path.isfile(path) else ""
