"""Adds a part of a TensorFlow 1 graph to the function that is being traced.

Most nodes are imported as they are. Branches become `If` or `Case`, and loops become `While`.
"""

from __future__ import annotations

import functools
import graphlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tensorflow.core.framework.node_def_pb2 import NodeDef
from tensorflow.python.framework.graph import Operation
from tensorflow.python.framework.importer import parse_name
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops import control_flow_ops
from tensorflow.python.saved_model import frames, old_ops
from tensorflow.python.saved_model.frames import Construct, Frames, Output
from tensorflow.python.saved_model.library import Library

VARIABLE_OPS = ("VarHandleOp", "VariableV2", "Variable")
TABLE_OPS = ("HashTableV2", "MutableHashTableV2")
# The ops that are never imported.
REPLACED_OPS = frozenset({*VARIABLE_OPS, *TABLE_OPS, *frames.OPS, *old_ops.REPLACEMENTS})

# The outputs of the nodes that have been added, by their names.
_Known = dict[str, Operation | list[Any]]


class Replay:
    def __init__(
        self,
        library: Library,
        graph: Frames,
        fed: Mapping[Output, Tensor],
        resource_of: Callable[[Any], Any],
    ) -> None:
        """`resource_of` gives the output of a variable's or a table's node."""
        self._library, self._graph, self._fed, self._resource_of = library, graph, fed, resource_of

    def run(self, fetches: list[str], targets: list[str]) -> list[Tensor]:
        known: _Known = {}
        self._add_region([*fetches, *targets], 0, known)
        return [convert(self._value(name, known)) for name in fetches]

    def _value(self, reference: str, known: _Known) -> Any:
        name, index = output = parse_name(reference)
        if output in self._fed:
            return self._fed[output]
        found = known[name]
        return (found.outputs if isinstance(found, Operation) else found)[index]

    def _inputs(self, node: Any, known: _Known) -> list[Any]:
        return [self._value(name, known) for name in node.input if not name.startswith("^")]

    def _in_order(self, roots: Iterable[str], depth: int, known: _Known) -> list[str | Construct]:
        """What is still needed for `roots`. A construct counts as one node."""
        graph = self._graph

        def items(outputs: Iterable[Output]) -> list[str | Construct]:
            names = (x[0] for x in outputs if x not in self._fed and x[0] not in known)
            return [graph.construct_at(name, depth) or name for name in names]

        needs: dict[str | Construct, list[str | Construct]] = {}
        queue = items(map(parse_name, roots))
        for item in queue:
            if item not in needs:
                names = [item] if isinstance(item, str) else [node.name for node in item.members]
                sources = items(source for name in names for source in graph.inputs[name])
                needs[item] = [source for source in sources if source is not item]
                queue += needs[item]
        return list(graphlib.TopologicalSorter(needs).static_order())

    def _add_region(self, roots: Iterable[str], depth: int, known: _Known) -> None:
        waiting: list[Any] = []  # Importing many nodes at once is quicker.
        for item in self._in_order(roots, depth, known):
            node = self._graph.nodes[item] if isinstance(item, str) else None
            if node is not None and node.op not in REPLACED_OPS:
                waiting.append(node)
            elif node is not None and node.op in (*VARIABLE_OPS, *TABLE_OPS):
                known[node.name] = [self._resource_of(node)]
            else:
                self._import(waiting, known)
                waiting = []
                self._add_replaced(item, depth, known)
        self._import(waiting, known)

    def _add_replaced(self, item: str | Construct, depth: int, known: _Known) -> None:
        if isinstance(item, Construct):
            own = [x for x in item.members if self._graph.depth_of(x.name) == depth + 1]
            (self._add_loop if item.is_loop else self._add_choice)(own, depth + 1, known)
            return
        node = self._graph.nodes[item]
        inputs = self._inputs(node, known)
        if node.op in ("NextIteration", "LoopCond"):
            known[item] = inputs
        else:
            known[item] = old_ops.REPLACEMENTS[node.op](node, *inputs)

    def _import(self, nodes: list[Any], known: _Known) -> None:
        if not nodes:
            return
        own = {node.name for node in nodes}
        outer: dict[str, Tensor] = {}
        copies = []
        for node in nodes:
            copy = NodeDef(name=node.name, op=node.op, attr=node.attr)
            if node.op == "Identity" and "T" in copy.attr:
                del copy.attr["T"]  # It may pass on the flow of a TensorArray, which is a list now.
            for reference in node.input:
                name, index = parse_name(reference)
                if name in own and (name, index) not in self._fed:
                    copy.input.append(reference)
                elif index >= 0:  # The trace keeps effects in order without control inputs.
                    copy.input.append(f"_outer/{len(outer)}")
                    outer[copy.input[-1]] = convert(self._value(reference, known))
            copies.append(copy)
        operations = self._library.add_nodes(copies, outer)
        known.update(zip((node.name for node in nodes), operations, strict=True))

    def _origin(self, reference: str) -> Output:
        """The output that this one is a copy of."""
        output = parse_name(reference)
        while output not in self._fed and self._graph.nodes[output[0]].op == "Identity":
            output = parse_name(self._graph.nodes[output[0]].input[0])
        return output

    def _add_choice(self, nodes: list[Any], depth: int, known: _Known) -> None:
        switches = [node for node in nodes if node.op in frames.SWITCHES]
        merges = [node for node in nodes if node.op == "Merge"]
        if len({self._origin(node.input[1]) for node in switches}) != 1:
            raise ValueError(f"the branch at '{switches[0].name}' has several conditions")
        is_case = switches[0].op == "_SwitchN"
        count = switches[0].attr["num_outs"].i if is_case else 2
        sources = [self._by_branch(node) for node in merges]
        if not sources or any(len(each) != count for each in sources):
            raise ValueError(f"the branches at '{switches[0].name}' do not meet again")

        def branch(number: int) -> list[Tensor]:
            inner = known | {x.name: [self._value(x.input[0], known)] * count for x in switches}
            results = [each[number] for each in sources]
            self._add_region(results, depth, inner)
            return [convert(self._value(name, inner)) for name in results]

        choice = convert(self._value(switches[0].input[1], known))
        branches = [functools.partial(branch, number) for number in range(count)]
        if is_case:
            results = control_flow_ops.switch_case(choice, branches)
        else:
            results = control_flow_ops.cond(choice, branches[1], branches[0])
        results = results if isinstance(results, list) else [results]
        known.update((x.name, [result]) for x, result in zip(merges, results, strict=True))

    def _by_branch(self, merge: Any) -> dict[int, str]:
        names = [name for name in merge.input if not name.startswith("^")]
        return {self._graph.branch_of(parse_name(name)): name for name in names}

    def _add_loop(self, nodes: list[Any], depth: int, known: _Known) -> None:
        def of_op(*ops: str) -> list[Any]:
            return [node for node in nodes if node.op in ops]

        def source_of(node: Any) -> str:
            return parse_name(node.input[0])[0]

        entered = known | {x.name: self._inputs(x, known) for x in of_op(*frames.ENTERS)}
        merges, (condition,) = of_op("Merge"), of_op("LoopCond")
        switches = {node.name: source_of(node) for node in of_op(*frames.SWITCHES)}
        starts, nexts = [], []
        for merge in merges:
            turn = int(self._graph.source_op(merge, 0) != "NextIteration")
            starts.append(convert(self._value(merge.input[1 - turn], entered)))
            nexts.append(merge.input[turn])

        def by_merge(state: Iterable[Tensor]) -> _Known:
            return {merge.name: [value] for merge, value in zip(merges, state, strict=True)}

        def compute(results: list[str], state: Iterable[Tensor]) -> list[Tensor]:
            inner = entered | by_merge(state)
            inner |= {name: [self._value(merge, inner)] * 2 for name, merge in switches.items()}
            self._add_region(results, depth, inner)
            return [convert(self._value(name, inner)) for name in results]

        final = control_flow_ops.while_loop(
            lambda *state: compute([condition.name], state)[0],
            lambda *state: compute(nexts, state),
            starts,
            shape_invariants=[TensorShape(None)] * len(starts),  # The graph does not tell.
        )
        last = by_merge(final)
        known.update((node.name, last[switches[source_of(node)]]) for node in of_op("Exit"))
