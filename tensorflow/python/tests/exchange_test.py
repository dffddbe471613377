import pickle
import subprocess
import sys

import numpy as np
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, text_format
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from tensorflow.core.protobuf import rewriter_config_pb2

import tensorflow as tf
from tensorflow.core.framework import graph_pb2, tensor_pb2
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

v1 = tf.compat.v1
FLOAT = "attr { key: 'dtype' value { type: DT_FLOAT } }"
X = f"node {{ name: 'x' op: 'Placeholder' {FLOAT} }}"


def parse(text):
    return text_format.Parse(text, graph_pb2.GraphDef())


def run(graph_def, fetch, feeds=None):
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        return session.run(fetch, feeds)


def calling(*bodies):
    """A graph that calls f0 on x, where each of f0, f1... applies the ops of a body in turn."""
    graph_def = parse(X + "node { name: 'y' op: 'f0' input: 'x' }")
    for i, ops in enumerate(bodies):
        function = graph_def.library.function.add()
        function.signature.name = f"f{i}"
        function.signature.input_arg.add(name="x", type=1)
        function.signature.output_arg.add(name="y", type=1)
        source = "x"
        for k, op in enumerate(ops):
            function.node_def.add(name=f"n{k}", op=op, input=[source])
            source = f"n{k}:y:0"
        function.ret["y"] = source
    return graph_def


def test_messages_keep_unknown_fields_and_pickle():
    serialized = parse(X).SerializeToString() + b"\xf8\x07\x01"
    assert (
        pickle.loads(pickle.dumps(v1.GraphDef.FromString(serialized))).SerializeToString()
        == serialized
    )


def test_messages_leave_the_default_pool_to_others():
    file = descriptor_pb2.FileDescriptorProto(name="other.proto", package="tensorflow")
    file.message_type.add(name="GraphDef")
    descriptor_pool.Default().AddSerializedFile(file.SerializeToString())
    assert parse(X).node[0].name == "x"


def test_importing_tensorflow_does_not_import_protobuf():
    code = "import sys, tensorflow.compat.v1; sys.exit('google.protobuf' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    arrays.arrays(
        st.sampled_from(["e", "f", "d", "b", "h", "i", "q", "B", "H", "I", "Q", "?"]),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_tensors_survive_a_proto(array):
    back = tf.make_ndarray(tf.make_tensor_proto(array))
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.shape, array.tobytes())


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"dtype": "DT_FLOAT"}, [0, 0, 0]),
        ({"dtype": "DT_HALF", "half_val": [0x3C00, 0xC000]}, [1, -2, -2]),
        ({"dtype": "DT_INT8", "int_val": [-3]}, [-3, -3, -3]),
        ({"dtype": "DT_UINT64", "uint64_val": [1, 2, 2**64 - 1]}, [1, 2, 2**64 - 1]),
        ({"dtype": "DT_BOOL", "tensor_content": b"\0\1\7"}, [False, True, True]),
        ({"dtype": "DT_STRING", "string_val": [b"a", b"b"]}, [b"a", b"b", b"b"]),
        ({"dtype": "DT_STRING", "tensor_content": b"\1\0\2abc"}, [b"a", b"", b"bc"]),
    ],
)
def test_each_encoding_of_a_tensor(fields, expected):
    proto = tensor_pb2.TensorProto(tensor_shape={"dim": [{"size": 3}]}, **fields)
    assert tf.make_ndarray(proto).tolist() == expected


def test_make_tensor_proto_checks_its_shape():
    assert tf.make_ndarray(tf.make_tensor_proto("a", shape=[2])).tolist() == [b"a", b"a"]
    with pytest.raises(ValueError, match="Too many"):
        tf.make_tensor_proto([1, 2, 3], shape=[2])
    with pytest.raises(TypeError, match="shape"):
        tf.make_tensor_proto([1, 2], shape=[2, 1], verify_shape=True)


def test_import_sorts_maps_and_returns():
    graph_def = parse(
        "node { name: 'y' op: 'Neg' input: 'x:0' input: '^first' device: '/cpu:0'"
        "       attr { key: '_hint' value { i: 1 } } }"
        "node { name: 'first' op: 'NoOp' }" + X
    )
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph_def)
        op, y = tf.import_graph_def(graph_def, {"x": tf.constant(2.0)}, ["first", "y:0"])
        assert (y.name, y.op.control_inputs, y.op.device) == ("import_1/y:0", [op], "/cpu:0")
        assert y.op.node_def.input == ["Const", "^import_1/first"]
        assert y.op.node_def.attr["T"].type == tf.float32.as_datatype_enum
        assert session.run(y) == -2


def test_attrs_are_plain_values_or_messages():
    with tf.Graph().as_default():
        x = v1.placeholder(tf.int32, [None, 1])
        assert tf.TensorShape(x.op.get_attr("shape")).as_proto() == x.shape.as_proto()
        assert x.op.get_attr("dtype") is tf.int32
        assert tf.squeeze(x, [1]).op.get_attr("squeeze_dims") == [1]
        assert tf.make_ndarray(tf.constant([4, 5]).op.get_attr("value")).tolist() == [4, 5]
        with pytest.raises(ValueError, match="no attr named '_held_type'"):
            x.op.get_attr("_held_type")


def constant(tensor):
    value = f"attr {{ key: 'value' value {{ tensor {{ {tensor} }} }} }}"
    return f"node {{ name: 'c' op: 'Const' {FLOAT} {value} }}"


@pytest.mark.parametrize(
    ("graph_def", "error", "message"),
    [
        (calling(["Foo", "f1"], ["Bar"], ["Unused"]), tf.errors.NotFoundError, "'Bar', 'Foo'$"),
        (calling(["Switch"]), tf.errors.NotFoundError, "'Switch'. Only a graph's own nodes"),
        (calling(["f1"], ["f0"]), tf.errors.UnimplementedError, "'f0' calls itself"),
        (calling(*([f"f{i + 1}"] for i in range(999)), []), ValueError, "more than 64 deep"),
        (
            calling(*([f"f{i + 1}"] * 2 for i in range(40)), []),
            tf.errors.ResourceExhaustedError,
            "2 GiB",
        ),
        (X + X, ValueError, "'x' is not unique"),
        (X + "node { name: 'y' op: 'Neg' input: 'y' }", ValueError, "cycle"),
        (X + "node { name: 'y' op: 'Neg' input: 'z' }", ValueError, "node 'y': .* no node 'z'"),
        (X + "node { name: 'y' op: 'Neg' input: 'x:1' }", ValueError, "no output 1"),
        (X + "node { name: 'y' op: 'LogicalNot' input: 'x' }", ValueError, "must be bool"),
        (X + f"node {{ name: 'y' op: 'Neg' input: 'x' {FLOAT} }}", ValueError, "'dtype'"),
        (X + "versions { min_consumer: 99999 }", ValueError, "version 99999"),
        (constant("dtype: DT_FLOAT tensor_content: 'abc'"), ValueError, "3 bytes"),
        (constant("dtype: DT_QINT8"), tf.errors.UnimplementedError, "node 'c'"),
        (
            constant("dtype: DT_FLOAT tensor_shape { dim { size: 9999999999 } }"),
            tf.errors.ResourceExhaustedError,
            "2 GiB",
        ),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_graph_is_refused_and_adds_nothing(graph_def, error, message):
    with tf.Graph().as_default() as graph, pytest.raises(error, match=message):
        tf.import_graph_def(parse(graph_def) if isinstance(graph_def, str) else graph_def)
    assert graph.get_operations() == []


@pytest.mark.parametrize(
    "arguments",
    [{"return_elements": ["x:1"]}, {"return_elements": ["z"]}, {"input_map": {"z:0": 1.0}}],
)
def test_names_that_the_graph_lacks_are_refused(arguments):
    with tf.Graph().as_default(), pytest.raises(ValueError, match="not found"):
        tf.import_graph_def(parse(X), **arguments)


def test_a_function_as_an_op_and_its_gradient():
    graph_def = calling(["f1", "Square"], ["Neg"])
    assert run(graph_def, "y:0", {"x:0": 3}) == 9
    node = graph_def.node.add(name="dx", op="SymbolicGradient", input=["x", "x"])
    node.attr["f"].func.name = "f0"
    node.attr["Tout"].list.type.append(1)
    assert run(graph_def, "dx:0", {"x:0": 3}) == 18


def test_freezing_a_function_reaches_into_loops_and_branches():
    scale, table = tf.Variable(2.0), tf.Variable(np.arange(8192, dtype=np.float32))

    @tf.function
    def model(x):
        x = tf.while_loop(lambda y: y < 50, lambda y: [y * scale], [x])[0]
        return tf.cond(x > 60, lambda: x + tf.gather(table, 5), lambda: -x)

    frozen = convert_variables_to_constants_v2(model.get_concrete_function(tf.TensorSpec([])))
    scale.assign(3.0)
    assert [float(frozen(tf.constant(x))[0]) for x in (1.0, 7.0)] == [69, -56]
    graph_def = frozen.graph.as_graph_def(add_shapes=True)
    assert "DT_RESOURCE" not in str(graph_def.library)
    assert "_held" not in str(graph_def.node[0])
    assert run(graph_def, frozen.outputs[0].name, {"x:0": 1}) == 69


def test_a_function_that_assigns_cannot_be_frozen():
    count = tf.Variable(0)
    with pytest.raises(ValueError, match="only reads"):
        convert_variables_to_constants_v2(
            tf.function(lambda: count.assign_add(1)).get_concrete_function()
        )


def test_freezing_a_session_and_writing_the_graph(tmp_path):
    with tf.Graph().as_default() as graph, v1.Session() as session:
        weight = tf.Variable([1.0, 2.0], name="weight")
        tf.multiply(v1.placeholder(tf.float32, name="x"), weight, name="y")
        session.run(v1.global_variables_initializer())
        session.run(weight.assign_add([1.0, 1.0]))
        frozen = v1.graph_util.convert_variables_to_constants(session, graph.as_graph_def(), ["y"])
    assert {node.op for node in frozen.node} == {"Const", "Identity", "Mul", "Placeholder"}
    tf.io.write_graph(frozen, tmp_path / "a model", "graph.pbtxt")
    (file,) = (tmp_path / "a model").iterdir()
    with tf.io.gfile.GFile(file) as text:
        assert run(parse(text.read()), "y:0", {"x:0": 10}).tolist() == [20, 30]
    with pytest.raises(tf.errors.NotFoundError, match="absent"):
        tf.io.gfile.GFile(tmp_path / "absent", "rb")


def test_a_run_reports_its_nodes_and_its_graph():
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    options = v1.RunOptions(trace_level=v1.RunOptions.FULL_TRACE, output_partition_graphs=True)
    metadata = v1.RunMetadata()
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        x = v1.placeholder(tf.float32, name="x")
        session.run(tf.exp(x, name="y"), {x: [1, 2]}, options, metadata)
    (stats,) = [s for s in metadata.step_stats.dev_stats[0].node_stats if s.node_name == "y"]
    assert stats.output[0].tensor_description.allocation_description.requested_bytes == 8
    assert [node.name for node in metadata.partition_graphs[0].node] == ["x", "y"]


def test_options_that_cannot_be_honoured_are_named():
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.auto_mixed_precision = (
        rewriter_config_pb2.RewriterConfig.ON
    )
    with pytest.raises(tf.errors.UnimplementedError, match="auto_mixed_precision"):
        v1.Session(graph=tf.Graph(), config=config)
