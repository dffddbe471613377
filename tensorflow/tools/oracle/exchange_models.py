"""Functions that either library can freeze, and the other then runs.

As a program, it replaces a pickle of the arguments of `answer` with one of its result.
"""

from __future__ import annotations

import importlib
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

INPUTS = [np.linspace(low, low + 2, 12, dtype=np.float32).reshape(3, 4) for low in (-3, 0.5)]
TYPES = "float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64"


def weights(*shape: int) -> Any:
    return tf.Variable(np.random.default_rng(0).normal(size=shape).astype(np.float32))


def dense() -> Callable[[Any], Any]:
    first, bias, second = weights(4, 2048), weights(2048), weights(2048, 2)
    return lambda x: [tf.nn.relu(x @ first + bias) @ second / 100, tf.gather(second, [2, 0])]


def control_flow() -> Callable[[Any], Any]:
    scale = weights(4)

    @tf.function
    def shrink(x: Any) -> Any:
        return tf.tanh(x * scale)

    def model(x: Any) -> Any:
        y = tf.cond(tf.reduce_sum(x) > 0, lambda: shrink(x), lambda: x - scale)
        count, y = tf.while_loop(lambda i, _: i < 3, lambda i, z: (i + 1, shrink(z) + x), (0, y))
        left, right = tf.split(y, 2, axis=1)
        return [left + right * tf.cast(count, tf.float32), tf.constant([b"a", b""])]

    return model


def cases() -> Callable[[Any], Any]:
    return lambda x: [tf.switch_case(tf.cast(x[0, 0] > 0, tf.int32), [lambda: x * 2, lambda: -x])]


def lists() -> Callable[[Any], Any]:
    return lambda x: [tf.map_fn(lambda row: row * tf.reduce_max(row), x)]


def constants() -> Callable[[Any], Any]:
    values = 3, [1, 2, 100], np.full([2, 3], 7), np.zeros([0, 2])
    return lambda _: [
        *(
            tf.cast(
                tf.constant(np.asarray(value).astype(tf.as_dtype(name).as_numpy_dtype)), tf.float64
            )
            for name in TYPES.split()
            for value in values
        ),
        tf.constant([True, False]),
        tf.constant(-5, tf.int8, [4]),
        tf.constant(b"\xff\x00"),
    ]


def images() -> Callable[[Any], Any]:
    def model(x: Any) -> Any:
        gray = tf.image.convert_image_dtype(tf.sigmoid(x[..., None]), tf.uint8)
        image = tf.io.decode_jpeg(tf.io.encode_jpeg(tf.io.decode_png(tf.io.encode_png(gray))), 3)
        return [
            tf.raw_ops.ResizeBilinear(images=image[None], size=[5, 7], align_corners=True),
            tf.image.resize_with_pad(image, 6, 5),
            tf.image.resize(tf.image.central_crop(image, 0.5), [2, 3], "nearest"),
        ]

    return model


MODELS = {model.__name__: model for model in (dense, control_flow, cases, lists, constants, images)}


def freeze(name: str, *, lowered: bool = False) -> tuple[bytes, list[str], list[Any]]:
    """Returns the GraphDef, the names of its outputs, and the results before freezing."""
    model = MODELS[name]()
    function = tf.function(lambda x: model(x), autograph=False)  # The argument gives its name.
    concrete = function.get_concrete_function(tf.TensorSpec([None, 4]))
    frozen = convert_variables_to_constants_v2(concrete, lower_control_flow=lowered)
    results = [[np.asarray(y) for y in concrete(tf.constant(x))] for x in INPUTS]
    outputs = [y.name for y in frozen.outputs]
    return frozen.graph.as_graph_def().SerializeToString(), outputs, results


def run(serialized: bytes, outputs: list[str]) -> list[Any]:
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        graph_def = tf.compat.v1.GraphDef.FromString(serialized)
        fetches = tf.import_graph_def(graph_def, return_elements=outputs)
        return [session.run(fetches, {"import/x:0": x}) for x in INPUTS]


def fields(message: Any) -> dict[str, Any]:
    """Describes a message, and all that it holds."""
    found: dict[str, Any] = {}
    pending = [message.DESCRIPTOR]
    while pending:
        descriptor = pending.pop()
        for field in descriptor.fields:
            if field.full_name not in found:
                enum = field.enum_type and [(v.name, v.number) for v in field.enum_type.values]
                found[field.full_name] = field.number, field.type, field.is_repeated, enum
                pending += [field.message_type] if field.message_type else []
    return found


def all_fields() -> dict[str, Any]:
    from tensorflow.core.example import example_pb2
    from tensorflow.core.framework.api_def_pb2 import ApiDefs
    from tensorflow.core.framework.op_def_pb2 import OpList

    v1 = tf.compat.v1
    messages = [
        v1.ConfigProto,
        v1.RunOptions,
        v1.RunMetadata,
        OpList,
        ApiDefs,
    ]
    messages += [example_pb2.Example, example_pb2.SequenceExample]
    return {name: field for message in messages for name, field in fields(message).items()}


def answer(graphs: dict[str, Any], ops: list[str]) -> dict[str, Any]:
    """The original's part: it runs `graphs`, freezes its own, and describes `ops`."""
    registry = importlib.import_module("tensorflow.python.framework.op_def_registry")
    definitions = {name: registry.get(name) for name in ops}
    return {
        "results": {name: run(*graph[:2]) for name, graph in graphs.items()},
        "graphs": {name: freeze(name) for name in MODELS},
        "lowered graphs": {name: freeze(name, lowered=True) for name in MODELS},
        "ops": {name: op and op.SerializeToString() for name, op in definitions.items()},
        "fields": all_fields(),
    }


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.write_bytes(pickle.dumps(answer(*pickle.loads(file.read_bytes()))))
