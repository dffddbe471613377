"""GraphDefs go both ways between this library and the original TensorFlow."""

import pickle

import exchange_models as models
import lowered_graphs
import numpy as np
import pytest
from original import run_original

import tensorflow as tf
from tensorflow.core.framework import op_def_pb2
from tensorflow.python import commands

OPS = [name for name in commands.op_names() if not name.startswith("_")]
# The original has no second gradient for explicit padding.
EXTRA_ATTRS = {("MaxPoolGradGrad", "explicit_paddings")}


@pytest.fixture(scope="module")
def ours():
    return {name: models.freeze(name) for name in models.MODELS}


@pytest.fixture(scope="module")
def theirs(ours, tmp_path_factory):
    file = tmp_path_factory.mktemp("oracle") / "exchange.pickle"
    file.write_bytes(pickle.dumps((ours, OPS)))
    run_original(models.__file__, file)
    return pickle.loads(file.read_bytes())


def assert_same(results, expected):
    for run, wanted_run in zip(results, expected, strict=True):
        for value, wanted in zip(run, wanted_run, strict=True):
            if wanted.dtype.kind == "f":
                np.testing.assert_allclose(value, wanted, rtol=1e-4, atol=1e-6)
            else:
                assert np.asarray(value, object).tolist() == wanted.tolist()


@pytest.mark.parametrize("kind", ["graphs", "lowered graphs"])
@pytest.mark.parametrize("model", models.MODELS)
def test_their_graph_runs_here(model, kind, theirs):
    graph, outputs, expected = theirs[kind][model]
    assert_same(models.run(graph, outputs), expected)


def test_random_graphs_of_tensorflow_1_run_here(tmp_path):
    run_original(lowered_graphs.__file__, tmp_path / "graphs.pickle")
    graphs = pickle.loads((tmp_path / "graphs.pickle").read_bytes())
    assert len(graphs) == lowered_graphs.COUNT
    for seed, (graph, expected) in enumerate(graphs):
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            tf.import_graph_def(tf.compat.v1.GraphDef.FromString(graph), name="")
            got = lowered_graphs.results(session)
        np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-5, err_msg=f"seed {seed}")


@pytest.mark.parametrize("model", models.MODELS)
def test_our_graph_runs_there(model, theirs, ours):
    assert_same(theirs["results"][model], ours[model][2])


def test_messages_have_the_same_fields(theirs):
    assert models.all_fields() == theirs["fields"]


def signature(serialized):
    op = op_def_pb2.OpDef.FromString(serialized)
    parts = {
        f"{role} {i}": (arg.name, arg.type, arg.type_attr, arg.number_attr, arg.type_list_attr)
        for role, args in (("input", op.input_arg), ("output", op.output_arg))
        for i, arg in enumerate(args)
    }
    return parts | {attr.name: (attr.type, str(attr.default_value)) for attr in op.attr}


def test_ops_have_the_same_inputs_outputs_attrs_and_defaults(theirs):
    differences = []
    for name in OPS:
        here, there = (
            signature(commands.op_def(name)),
            signature(theirs["ops"][name] or b""),
        )
        differences += [
            f"{name}, {part}: {here.get(part)} here, but {there.get(part)}"
            for part in sorted(here | there)
            if here.get(part) != there.get(part) and (name, part) not in EXTRA_ATTRS
        ]
    assert not differences, "\n".join(differences)
