"""Writes the linker script that drops all but some ops. It uses only the standard library.

core/framework/registry.h puts each registration in a section .init_array.tf_ROLE.NAME. The
linker's own script keeps them all. This one keeps some, and garbage collection removes the others
with all that only they refer to. /DISCARD/ would not do: GNU ld applies it after that collection.
"""

from __future__ import annotations

import argparse
import difflib
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

_SECTION = re.compile(rb"\.init_array\.tf_(op|kernel|gradient)\.(\w+)\0")
_KEEP_ALL = "KEEP (*(SORT_BY_INIT_PRIORITY(.init_array.*)"

# Sessions, GraphDef import and the optimizer add these to any graph.
_ALWAYS = {"Const", "Identity", "NoOp", "Placeholder"}
_CALLS = {"PartitionedCall", "StatefulPartitionedCall"}
# What the optimizer turns an op into. It would do without, but more slowly.
_BECOMES = {
    "Conv2D": "_FusedConv2D",
    "DepthwiseConv2dNative": "_FusedDepthwiseConv2dNative",
    "MatMul": "_FusedMatMul",
    "PartitionedCall": "EnsureShape",
    "StatefulPartitionedCall": "EnsureShape",
}
# The ops whose kernels those of an op call.
_NEEDS = {
    "Conv3D": "Conv2D",
    "Conv3DBackpropFilterV2": "Conv2DBackpropFilter",
    "Conv3DBackpropInputV2": "Conv2DBackpropInput",
    "ResourceApplyGradientDescent": "Mul",
    "ResourceGather": "GatherV2",
    "ResourceStridedSliceAssign": "TensorStridedSliceUpdate",
    "TensorListConcatV2": "ConcatV2",
    "WindowDataset": "ListDataset",
}
# What an import makes of the ops of TensorFlow 1. See old_ops.cc and frames.cc in core/exchange.
_LOADED_AS = {
    **dict.fromkeys(("Variable", "VariableV2"), "ReadVariableOp VarHandleOp"),
    **{op: f"{op}VariableOp" for op in ("Assign", "AssignAdd", "AssignSub")},
    **dict.fromkeys(("Switch", "RefSwitch"), "If StatelessIf"),
    **dict.fromkeys(("Enter", "RefEnter"), "While StatelessWhile"),
    **dict.fromkeys(("Exit", "LoopCond", "Merge", "NextIteration", "RefIdentity"), ""),
    "_SwitchN": "Case StatelessCase",
    "Gather": "GatherV2",
    "IsVariableInitialized": "VarIsInitializedOp",
    "ParseExample": "Pack ParseExampleV2",
    "TensorArrayCloseV3": "",
    "TensorArrayConcatV3": "TensorListConcatV2",
    "TensorArrayGatherV3": "TensorListGather",
    "TensorArrayReadV3": "TensorListGetItem",
    "TensorArrayScatterV3": "TensorListScatterIntoExistingList",
    "TensorArraySizeV3": "TensorListLength",
    "TensorArrayV3": "IdentityN TensorListReserve",
    "TensorArrayWriteV3": "TensorListSetItem",
}


class SelectionError(Exception):
    pass


def _varint(data: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for i, byte in enumerate(data[at : at + 10]):
        value |= (byte & 127) << 7 * i
        if byte < 128:
            return value, at + i + 1
    raise ValueError("a number is cut short")


def _fields(message: memoryview, number: int, *deeper: int) -> Iterator[memoryview]:
    """The strings or messages at a path of field numbers in a serialized protocol buffer."""
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        if tag & 7 == 0:
            _, at = _varint(message, at)
            continue
        if tag & 7 not in (1, 2, 5) or tag < 8:
            raise ValueError("a field is of no known kind")
        size, at = _varint(message, at) if tag & 7 == 2 else (8 if tag & 7 == 1 else 4, at)
        value, at = message[at : at + size], at + size
        if len(value) < size:
            raise ValueError("a field is cut short")
        if tag == number << 3 | 2:
            yield from _fields(value, *deeper) if deeper else [value]


def _names(message: memoryview, *numbers: int) -> set[str]:
    return {str(name, "utf-8") for name in _fields(message, *numbers)}


def _served_nodes(meta_graph: memoryview) -> list[memoryview]:
    """Those that the signatures of a MetaGraphDef, its restore and its initializers depend on."""
    wanted = _names(meta_graph, 3, 3)  # saver_def.restore_op_name
    for entry in _fields(meta_graph, 4):  # collection_def
        if _names(entry, 1) & {"saved_model_main_op", "legacy_init_op"}:
            wanted |= _names(entry, 2, 1, 1)
    for entry in _fields(meta_graph, 5):  # signature_def
        if _names(entry, 1) != {"__saved_model_train_op"}:
            for info in *_fields(entry, 2, 1, 2), *_fields(entry, 2, 2, 2):
                # The name of a dense tensor, or those of the parts of a sparse or composite one.
                for numbers in (1,), (4, 1), (4, 2), (4, 3), (5, 2, 1):
                    wanted |= _names(info, *numbers)
    nodes = {name: node for node in _fields(meta_graph, 2, 1) for name in _names(node, 1)}
    found, queue = [], list(wanted)
    for reference in queue:
        if (node := nodes.pop(reference.lstrip("^").partition(":")[0], None)) is not None:
            found.append(node)
            queue += _names(node, 3)
    return found


def ops_of_saved_model(path: Path) -> set[str]:
    """The ops that TF_LoadSessionFromSavedModel needs for it. Unused functions do not count."""
    ops = set()
    try:
        graphs = list(_fields(memoryview(path.read_bytes()), 2))
        # Those with the tag "serve", if there are any.
        for meta_graph in [x for x in graphs if "serve" in _names(x, 1, 4)] or graphs:
            library = _fields(meta_graph, 2, 2, 1)
            functions = {name: each for each in library for name in _names(each, 1, 1)}
            uncalled, nodes = dict(functions), _served_nodes(meta_graph)
            for node in nodes:
                own = _names(node, 2)
                ops |= _CALLS if own & functions.keys() else own
                # The op may be a function, and so may an attr or the items of one.
                for name in own | _names(node, 5, 2, 10, 1) | _names(node, 5, 2, 1, 9, 1):
                    nodes += _fields(uncalled.pop(name), 3) if name in uncalled else ()
        if not ops:
            raise ValueError("it has no signature")
    except ValueError as error:
        raise SelectionError(f"{path} is not a whole SavedModel: {error}.") from None
    return ops


def ops_of(path: Path) -> set[str]:
    """The ops of a GraphDef's nodes, and of the functions in its library."""
    graph = memoryview(path.read_bytes())
    try:
        ops = _names(graph, 1, 2)  # node.op
        ops |= _names(graph, 2, 1, 3, 2)  # library.function.node_def.op
        functions = _names(graph, 2, 1, 1, 1)  # library.function.signature.name
        if not ops:
            raise ValueError("it has no nodes")
    except ValueError as error:
        raise SelectionError(
            f"{path} is not a binary GraphDef: {error}. Save it with SerializeToString()."
        ) from None
    return ops - functions | (_CALLS if ops & functions else set())


def _check_known(ops: set[str], known: set[str], source: object) -> set[str]:
    unknown = []
    for op in sorted(ops - known):
        close = difflib.get_close_matches(op, known, n=1)
        unknown.append(f"{op!r} (did you mean {close[0]}?)" if close else repr(op))
    if unknown:
        raise SelectionError(f"{source} names ops that this library lacks: {', '.join(unknown)}")
    return ops


def _own_script(link: list[str]) -> str:
    """The script that the linker would use in this command."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*link, "-shared", "-Wl,--verbose", "-o", f"{folder}/empty.so"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    parts = re.split(r"^={20,}$", done.stdout, flags=re.MULTILINE)
    if len(parts) != 3 or _KEEP_ALL not in parts[1]:
        raise SelectionError(f"selective registration needs GNU ld as the linker.\n{done.stderr}")
    return parts[1]


def script(link: list[str], archives: list[Path], ops: list[str], graphs: list[Path]) -> str:
    sections = {
        (role.decode(), name.decode())
        for archive in archives
        for role, name in _SECTION.findall(archive.read_bytes())
    }
    known = {name for role, name in sections if role == "op"}
    kept = _ALWAYS | _check_known({op.strip() for op in ops}, known, "--//tensorflow:selected_ops")
    for graph in graphs:
        used = ops_of_saved_model(graph) if graph.name == "saved_model.pb" else ops_of(graph)
        loaded = {new for op in used for new in _LOADED_AS.get(op, op).split()}
        kept |= _check_known(loaded, known, graph)
    kept |= {needed for op in kept for needed in _NEEDS.get(op, "").split()}
    kept |= {_BECOMES[op] for op in kept & _BECOMES.keys()}
    # This leaves out Python's commands too, and the marker that says that all ops are there.
    rules = [
        f"KEEP (*(.init_array.tf_{role}.{name}))" for role, name in sorted(sections) if name in kept
    ]
    rules.append(_KEEP_ALL.replace(".init_array.*", ".init_array.[0-9]*"))
    return _own_script(link).replace(_KEEP_ALL, "\n    ".join(rules))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--link", action="append", required=True, help="a word of its command")
    parser.add_argument("--archive", type=Path, action="append", required=True)
    parser.add_argument("--graph", type=Path, action="append", default=[])
    parser.add_argument("--op", action="append", default=[])
    options = parser.parse_args()
    try:
        options.output.write_text(script(options.link, options.archive, options.op, options.graph))
    except SelectionError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
