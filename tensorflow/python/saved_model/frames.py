"""Finds the branches and loops in a graph of TensorFlow 1, which has them as plain nodes.

A value enters a branch through a Switch, and leaves it through a Merge. It enters a loop through an
Enter, goes round through a Merge, a Switch and a NextIteration, and leaves through an Exit.
"""

from __future__ import annotations

import collections
import graphlib
from collections.abc import Container, Iterable, Mapping
from typing import Any

from tensorflow.python.framework.importer import parse_name

SWITCHES = ("Switch", "RefSwitch", "_SwitchN")
ENTERS = ("Enter", "RefEnter")
OPS = (*SWITCHES, *ENTERS, "Merge", "Exit", "NextIteration", "LoopCond")

Output = tuple[str, int]  # A node's name, and the index of an output, or -1 for a control input.


class Construct:
    """A choice among branches, or a loop. Parts that turn out to be of one are joined."""

    def __init__(self, is_loop: bool) -> None:
        self.is_loop = is_loop
        self.members: list[Any] = []  # Its nodes, with those of the constructs in it.
        self._joined: Construct = self

    def whole(self) -> Construct:
        found = self
        while found._joined is not found:
            found._joined = found._joined._joined
            found = found._joined
        return found

    def join(self, other: Construct) -> None:
        other.whole()._joined = self.whole()


# The constructs that a value lies in, from the outermost on, each with the number of the branch.
Path = tuple[tuple[Construct, int], ...]


class Frames:
    """The nodes that some outputs need, given some others, and the construct that each is in."""

    def __init__(self, nodes: Mapping[str, Any], roots: Iterable[str], fed: Container[Output]):
        self.nodes: dict[str, Any] = {}
        self.inputs: dict[str, list[Output]] = {}  # Those that are not fed.
        queue = list(roots)
        for name in queue:
            if name not in self.nodes:
                self.nodes[name] = nodes[name]
                sources = map(parse_name, nodes[name].input)
                self.inputs[name] = [x for x in sources if (x[0], max(x[1], 0)) not in fed]
                queue += [source for source, _ in self.inputs[name]]
        self._paths: dict[str, Path] = collections.defaultdict(tuple)
        self._loops = collections.defaultdict[bytes, Construct](lambda: Construct(is_loop=True))
        if any(node.op in OPS for node in self.nodes.values()):
            self._find_constructs()

    def construct_at(self, name: str, depth: int) -> Construct | None:
        """The construct that has the node among its members, within `depth` others."""
        path = self._paths[name]
        return path[depth][0].whole() if depth < len(path) else None

    def depth_of(self, name: str) -> int:
        return len(self._paths[name])

    def branch_of(self, output: Output) -> int:
        return self._path_of(output)[-1][1]

    def source_op(self, node: Any, position: int) -> str:
        source = self.nodes.get(parse_name(node.input[position])[0])
        return "" if source is None else str(source.op)

    def _is_choice(self, node: Any) -> bool:
        """Whether it is the Switch or Merge of a branch, and not of a loop's variable."""
        if node.op in SWITCHES:
            return self.source_op(node, 1) != "LoopCond"
        return node.op == "Merge" and all(
            self.source_op(node, i) != "NextIteration" for i in range(len(node.input))
        )

    def _path_of(self, output: Output) -> Path:
        name, index = output
        node, path = self.nodes[name], self._paths[name]
        if node.op == "Exit" or (node.op == "Merge" and self._is_choice(node)):
            return path[:-1]
        if node.op in SWITCHES and self._is_choice(node):
            return (*path[:-1], (path[-1][0], index))
        return path

    def _find_constructs(self) -> None:
        forward = {
            name: [x for x in inputs if self.nodes[x[0]].op != "NextIteration"]
            for name, inputs in self.inputs.items()
        }
        sorter = graphlib.TopologicalSorter({n: [x[0] for x in xs] for n, xs in forward.items()})
        for name in sorter.static_order():
            self._paths[name] = self._place(self.nodes[name], forward[name])
        for name, node in self.nodes.items():
            for construct, _ in self._paths[name]:
                construct.whole().members.append(node)

    def _place(self, node: Any, inputs: list[Output]) -> Path:
        paths = [self._path_of(source) for source in inputs]
        longest = max(paths, key=len, default=())
        is_merge = node.op == "Merge" and self._is_choice(node)
        for path in paths:
            for depth, ((ours, i), (theirs, j)) in enumerate(zip(longest, path, strict=False)):
                may_differ = is_merge and depth == len(longest) - 1
                if ours.is_loop != theirs.is_loop or (i != j and not may_differ):
                    raise ValueError(f"the node '{node.name}' has inputs from different branches")
                ours.join(theirs)
        if node.op in ENTERS:
            return (*longest, (self._loops[node.attr["frame_name"].s], 0))
        if node.op in SWITCHES and self._is_choice(node):
            return (*longest, (Construct(is_loop=False), 0))
        if node.op in OPS and not (longest and longest[-1][0].is_loop != is_merge):
            raise ValueError(f"the {node.op} node '{node.name}' is in no branch or loop")
        return longest
