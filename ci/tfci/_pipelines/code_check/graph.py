"""The targets that a Bazel query names, read from its JSON output."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Node:
    label: str
    kind: str = ""
    """The rule's class; empty for a file."""
    inputs: list[str] = field(default_factory=list)
    lists: dict[str, list[str]] = field(default_factory=dict)
    """The attributes that were asked for."""

    @property
    def repository(self) -> str:
        """Empty for the project's own."""
        return self.label.partition("//")[0].lstrip("@").rstrip("~+")

    @property
    def path(self) -> str:
        return self.label.partition("//")[2].replace(":", "/", 1).lstrip("/")


Graph = Mapping[str, Node]


def read_query(path: Path) -> Graph:
    """Read `query --output=streamed_jsonproto`."""
    with path.open("rb") as stream:
        return _graph(json.loads(line) for line in stream if line.strip())


def read_cquery(path: Path) -> Graph:
    """Read `cquery --output=jsonproto`."""
    results = json.loads(path.read_bytes() or b"{}").get("results", [])
    return _graph(result["target"] for result in results)


def _graph(targets: Iterable[dict[str, Any]]) -> Graph:
    graph = {}
    for target in targets:
        if rule := target.get("rule"):
            lists = {a["name"]: a.get("stringListValue", []) for a in rule.get("attribute", [])}
            inputs = [_text(label) for label in rule.get("ruleInput", [])]
            node = Node(_text(rule["name"]), rule["ruleClass"], inputs, lists)
        elif file := target.get("generatedFile"):
            node = Node(_text(file["name"]), inputs=[_text(file["generatingRule"])])
        elif file := target.get("sourceFile"):
            node = Node(_text(file["name"]))
        else:
            continue
        graph[node.label] = node
    return graph


def _text(label: str) -> str:
    """Before version 8, Bazel gives each byte of a name as a character of its own."""
    with contextlib.suppress(UnicodeError):
        return label.encode("latin-1").decode()
    return label


def reach(graph: Graph, through: Callable[[Node], bool] = lambda _: True) -> dict[str, list[str]]:
    """Return a shortest path to each target, from the one that the `deps` query started at."""
    needed = {label for node in graph.values() for label in node.inputs}
    paths = {label: [label] for label, node in graph.items() if node.kind and label not in needed}
    queue = [*paths]
    for label in queue:
        for child in graph[label].inputs:
            if child in graph and child not in paths and through(graph[child]):
                paths[child] = [*paths[label], child]
                queue.append(child)
    return paths
