"""What a target depends on, as `bazel cquery` tells it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tfci.backends.bazel.events import text


@dataclass(frozen=True)
class Node:
    label: str
    kind: str = ""
    """The rule's class; empty for a file."""
    inputs: list[str] = field(default_factory=list)
    linkopts: list[str] = field(default_factory=list)

    @property
    def repository(self) -> str:
        """Empty for the project's own. Bzlmod puts a module and an extension before the name."""
        name = self.label.partition("//")[0].lstrip("@")
        parts = re.split("[~+]", name)
        # With two parts it is a module's own, and the second is its version, if anything.
        return parts[-1] if len(parts) > 2 else parts[0]

    @property
    def path(self) -> str:
        return self.label.partition("//")[2].replace(":", "/", 1).lstrip("/")


Graph = Mapping[str, Node]


def read_cquery(path: Path) -> Graph:
    """Read `cquery --output=jsonproto`."""
    graph = {}
    for result in json.loads(path.read_bytes() or b"{}").get("results", []):
        target = result["target"]
        if rule := target.get("rule"):
            lists = {a["name"]: a.get("stringListValue", []) for a in rule.get("attribute", [])}
            inputs = [text(label) for label in rule.get("ruleInput", [])]
            node = Node(text(rule["name"]), rule["ruleClass"], inputs, lists.get("linkopts", []))
        elif file := target.get("generatedFile"):
            node = Node(text(file["name"]), inputs=[text(file["generatingRule"])])
        elif file := target.get("sourceFile"):
            node = Node(text(file["name"]))
        else:
            continue
        graph[node.label] = node
    return graph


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
