"""Keras models that the original froze give its results here.

Making them takes a minute. TF_MODELS_DIR names a folder in which they are kept for the next run.
"""

import os
from pathlib import Path

import numpy as np
import pytest
from original import run_original

import tensorflow as tf

v1 = tf.compat.v1
MODELS = ["mlp", "mobilenet_v2", "resnet50", "transformer"]
OUTPUTS = ["logits", "middle"]
TOLERANCE = 1e-4


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = Path(os.environ.get("TF_MODELS_DIR") or tmp_path_factory.mktemp("models"))
    if absent := [name for name in MODELS if not (folder / f"{name}.npz").exists()]:
        run_original(Path(__file__).with_name("keras_models.py"), folder, *absent)
    return folder


def load(folder, name):
    graph_def = v1.GraphDef.FromString((folder / f"{name}.pb").read_bytes())
    return graph_def, np.load(folder / f"{name}.npz")


def distance(values, expected):
    """The largest difference, relative to the largest expected value."""
    assert values.shape == expected.shape
    return np.abs(values - expected).max() / np.abs(expected).max()


def compare(graph_def, stored, *, optimize=True):
    """Returns the distance of each output from the original's, and the ops that ran."""
    rewrite = {"disable_meta_optimizer": not optimize}
    config = v1.ConfigProto(graph_options={"rewrite_options": rewrite})
    options, metadata = v1.RunOptions(output_partition_graphs=True), v1.RunMetadata()
    with tf.Graph().as_default():
        tf.import_graph_def(graph_def, name="")
        with v1.Session(config=config) as session:
            fetches = {name: f"{name}:0" for name in OUTPUTS}
            values = session.run(fetches, {"input:0": stored["input"]}, options, metadata)
    ops = {node.op for node in metadata.partition_graphs[0].node}
    return np.array([distance(values[name], stored[name]) for name in OUTPUTS]), ops


@pytest.mark.parametrize("name", MODELS)
def test_the_outputs_depend_on_the_input(folder, name):
    stored = np.load(folder / f"{name}.npz")
    for output in OUTPUTS:
        assert distance(*stored[output]) > 500 * TOLERANCE


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("name", MODELS)
def test_a_frozen_model_agrees(folder, name, optimize):
    distances, ops = compare(*load(folder, name), optimize=optimize)
    assert (distances <= TOLERANCE).all(), distances
    assert ("_FusedMatMul" in ops) == optimize
    if optimize and name in ("mobilenet_v2", "resnet50"):
        assert not ops & {"AddV2", "BiasAdd", "Conv2D", "DepthwiseConv2dNative", "Mul", "Relu"}


@pytest.mark.parametrize(
    ("name", "layer"), [("mobilenet_v2", "block_4_depthwise"), ("resnet50", "conv3_block2_2_conv")]
)
def test_one_wrong_convolution_does_not_agree(folder, name, layer):
    graph_def, stored = load(folder, name)
    (node,) = (n for n in graph_def.node if f"/{layer}" in n.name and "padding" in n.attr)
    # The window is one pixel to the left of where it belongs.
    node.attr["padding"].s = b"EXPLICIT"
    node.attr["explicit_paddings"].list.i[:] = [0, 0, 1, 1, 2, 0, 0, 0]
    distances, _ = compare(graph_def, stored)
    assert (distances > 10 * TOLERANCE).all(), distances
