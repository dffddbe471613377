"""Bazel's test filters, applied so that each narrows the others. In Bazel the last one wins."""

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

    def rejects(self, test: Rule) -> str:
        """Return the part of the filter that leaves `test` out, if it does."""
        has = {
            "tag": test.tags,
            "size": [test.size],
            "timeout": [test.timeout],
            "lang": [test.kind.rpartition("_")[0]],
        }[self.kind]
        items = [f"-{name}" for name in has if f"-{name}" in self.items]
        if not items and set(has).isdisjoint(self.wanted):
            items = self.wanted
        return f"--test_{self.kind}_filters={','.join(items)} ({self.origin})" if items else ""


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
    return ",".join(dict.fromkeys(item for each in tags for item in each.items))
