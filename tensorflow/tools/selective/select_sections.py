"""Writes the options with which objcopy drops all but some ops. It uses only the standard library.

core/framework/registry.h puts each registration in a section .init_array.tf_ROLE.NAME. Once those
are removed from the archives, the linker's garbage collection drops all that only they referred to.
A linker script would not do: lld keeps what such a section refers to, even if it is discarded.
"""

from __future__ import annotations

import argparse
import difflib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

_SECTION = re.compile(rb"\.init_array\.tf_([a-z]+)\.(\w+)\0")
_ROLES_OF_OPS = ("op", "kernel", "gradient")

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


def _check_known(ops: set[str], known: set[str], source: object, *, mobile: bool) -> set[str]:
    unknown = []
    for op in sorted(ops - known):
        close = difflib.get_close_matches(op, known, n=1)
        unknown.append(f"{op!r} (did you mean {close[0]}?)" if close else repr(op))
    if unknown:
        fault = "are not supported on mobile" if mobile else "this library lacks"
        raise SelectionError(f"{source} names ops that {fault}: {', '.join(unknown)}")
    return ops


def kept_ops(known: set[str], ops: list[str], graphs: list[Path], *, mobile: bool) -> set[str]:
    if not ops and not graphs:
        return known
    named = {op.strip() for op in ops}
    kept = _ALWAYS | _check_known(named, known, "--//tensorflow:selected_ops", mobile=mobile)
    for graph in graphs:
        used = ops_of_saved_model(graph) if graph.name == "saved_model.pb" else ops_of(graph)
        loaded = {new for op in used for new in _LOADED_AS.get(op, op).split()}
        kept |= _check_known(loaded, known, graph, mobile=mobile)
    kept |= {needed for op in kept for needed in _NEEDS.get(op, "").split()}
    return kept | {_BECOMES[op] for op in kept & _BECOMES.keys()}


def removals(archives: list[Path], ops: list[str], graphs: list[Path], *, mobile: bool) -> str:
    sections = {
        (role.decode(), name.decode())
        for archive in archives
        for role, name in _SECTION.findall(archive.read_bytes())
    }
    known = {name for role, name in sections if role == "op"}
    if mobile:  # Some ops are defined there, and have no kernel.
        known &= {name for role, name in sections if role == "kernel"}
    kept = kept_ops(known, ops, graphs, mobile=mobile)
    # Python's commands go too, and so does the marker that says that all ops are there.
    return "".join(
        f"--remove-section=.init_array.tf_{role}.{name}\n"
        for role, name in sorted(sections)
        if role not in _ROLES_OF_OPS or name not in kept
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--archive", type=Path, action="append", required=True)
    parser.add_argument("--graph", type=Path, action="append", default=[])
    parser.add_argument("--op", action="append", default=[])
    parser.add_argument("--mobile", action="store_true", help="the library is one for mobile")
    args = parser.parse_args()
    try:
        args.output.write_text(removals(args.archive, args.op, args.graph, mobile=args.mobile))
    except SelectionError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
