"""Bazel's test filters, arranged so that each narrows the others. In Bazel the last one wins.

Which tests pass a filter is for Bazel to say. Here they are only collected, joined and quoted.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tfci.backends.bazel.query import Rule
from tfci.engine.command import Word

KINDS = ("tag", "size", "timeout", "lang")
NO_FILTERS = [f"--test_{kind}_filters=" for kind in KINDS]
_FILTER = re.compile(rf"--test_({'|'.join(KINDS)})_filters(?:=(.*))?")
_PYTHON_TAG = re.compile(r"-no_oss_py3\d+")
_MARK = "--build_metadata=TFCI=next"


@dataclass(frozen=True)
class Filter:
    kind: str
    items: tuple[str, ...]
    origin: str

    @property
    def wanted(self) -> list[str]:
        """A test needs one of these, if there are any. Bazel ignores `manual` here."""
        return [i.removeprefix("+") for i in self.items if i[0] != "-" and i != "manual"]

    def quote(self, items: Sequence[str]) -> str:
        return f"--test_{self.kind}_filters={','.join(items)} ({self.origin})"


def rounds(filters: Sequence[Filter]) -> list[list[Filter]]:
    """Group the filters into as few calls of Bazel as is simple. A test must pass each call."""
    asking = [each for each in filters if each.items]
    if asking and as_tag_filter(asking) is not None:
        return [asking]
    return [[each] for each in asking]


def value_of(kind: str, filters: Sequence[Filter]) -> str:
    items = (item for each in filters if each.kind == kind for item in each.items)
    return ",".join(dict.fromkeys(items))


def reason(test: Rule, filters: Sequence[Filter]) -> str:
    """Bazel left `test` out under these filters. Quote the part that speaks of it, or else all."""
    words = {
        "tag": test.tags,
        "size": [test.size],
        "timeout": [test.timeout],
        "lang": [test.kind.rpartition("_")[0]],
    }
    for each in filters:
        if named := [f"-{word}" for word in words[each.kind] if f"-{word}" in each.items]:
            return each.quote(named)
        if each.wanted and set(words[each.kind]).isdisjoint(each.wanted):
            return each.quote(each.wanted)
    return ", ".join(each.quote(each.items) for each in filters)


def marked(words: Sequence[Word]) -> list[Word]:
    """Put a mark before each config and filter, so that `read_filters` can tell them apart."""
    result: list[Word] = []
    for word in words:
        selects = _FILTER.fullmatch(str(word)) or str(word).partition("=")[0] == "--config"
        result += [_MARK, word] if selects and result[-1:] != ["--test_arg"] else [word]
    return result


def filter_words(options: Sequence[str]) -> list[str]:
    return [word for word in options if _FILTER.fullmatch(word)]


def read_filters(options: Sequence[str], *, config: str, python: str) -> list[Filter]:
    """Return the filters in Bazel's expansion of a `marked` line that ends in `NO_FILTERS`.

    Within one config, and from .bazelrc's plain lines to `config`, the last one still wins.
    """
    groups: list[dict[str, Filter]] = [{}]
    origin, suite = ".bazelrc", None
    for word in options:
        if word == _MARK:
            groups.append({})
            origin = ""
            continue
        if not origin:
            origin = word if word.startswith("--config=") else "given"
            if word == f"--config={config}":
                suite = groups[-1]
        if match := _FILTER.fullmatch(word):
            value = match[2].lower() if match[1] in ("size", "timeout") else match[2]
            groups[-1][match[1]] = Filter(match[1], tuple(filter(None, value.split(","))), origin)
    defaults, *given = groups[: -len(NO_FILTERS)]
    replaced = suite if suite is not None else {kind for group in given for kind in group}
    filters = [each for kind, each in defaults.items() if kind not in replaced]
    filters += [each for group in given for each in group.values()]
    return _for_python(filters, python, always=bool(config))


def _for_python(filters: list[Filter], python: str, *, always: bool) -> list[Filter]:
    kept = [
        replace(each, items=tuple(i for i in each.items if not _PYTHON_TAG.fullmatch(i)))
        if each.origin != "given"
        else each
        for each in filters
    ]
    if always or kept != filters:
        kept.append(Filter("tag", (f"-no_oss_py{python.replace('.', '')}",), f"Python {python}"))
    return kept


def as_tag_filter(filters: Sequence[Filter]) -> str | None:
    """Return the --test_tag_filters that makes Bazel apply all of `filters`, if one does."""
    tags = [each for each in filters if each.kind == "tag"]
    others = [each.kind for each in filters if each.kind != "tag"]
    if len(set(others)) < len(others) or sum(bool(each.wanted) for each in tags) > 1:
        return None
    return value_of("tag", tags)
