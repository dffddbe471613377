"""SavedModels. The comparison with the original, in tools/oracle, has many more kinds."""

import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

import tensorflow as tf

SAMPLES = Path(__file__).parents[2] / "core" / "exchange" / "testdata"
STORED = Path(__file__).with_name("stored") / "saved-model-v1"
SCALAR = [tf.TensorSpec([])]


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(SAMPLES / "saved_by_tf2", tmp_path / "a model"))


def edit(folder, change):
    file = folder / "saved_model.pb"
    model = SavedModel.FromString(file.read_bytes())
    change(model.meta_graphs[0])
    file.write_bytes(model.SerializeToString())


def rename_ops(graph, **names):
    for function in graph.graph_def.library.function:
        for node in function.node_def:
            node.op = names.get(node.op, node.op)


@pytest.mark.parametrize("folder", [SAMPLES / "saved_by_tf2", STORED])
def test_a_stored_model_serves(folder):
    loaded = tf.saved_model.load(folder)
    signature = loaded.signatures["serving_default"]
    assert signature(words=tf.constant(["cat", "?"]))["output_0"].numpy().tolist() == [2, 3]
    loaded.scores.assign([4.0, 5.0, 6.0])
    assert signature(tf.constant(["the"]))["output_0"].numpy().tolist() == [4]
    assert loaded.score(["cat"]).numpy().tolist() == [5]


def test_a_model_of_tensorflow_1_has_its_variables_branches_and_loops():
    folder, x = SAMPLES / "saved_by_tf1", tf.constant([[1.0, 10.0], [-1.0, 10.0]])
    plain, flow = (tf.saved_model.load(folder, tags) for tags in ("serve", ["flow"]))
    assert plain.signatures["serving_default"](x)["y"].numpy().tolist() == [[31, 42], [29, 38]]
    flow.variables[0].assign([[5.0, 6.0], [0.0, 0.0]])
    assert flow.signatures["serving_default"](x=x)["y"].numpy().tolist() == [[1, 10], [-5, 60]]
    with pytest.raises(ValueError, match=r"\[\['serve'\], \['flow'\]\]"):
        tf.saved_model.load(folder)
    with pytest.raises(RuntimeError, match="train"):
        tf.saved_model.load(folder, "train")


def test_the_ops_of_an_unused_function_are_named_only_when_it_is_called():
    loaded = tf.saved_model.load(SAMPLES / "saved_by_tf2")
    with pytest.raises(tf.errors.NotFoundError, match="'BesselI0', 'Betainc'"):
        loaded.unused(0.5)


def test_all_ops_that_signatures_and_tables_need_are_named_at_load(copy):
    edit(copy, lambda x: rename_ops(x, ResourceGather="EagerPyFunc", HashTableV2="OtherTable"))
    with pytest.raises(
        tf.errors.NotFoundError, match=r"saved_model\.pb.*'EagerPyFunc', 'OtherTable'"
    ):
        tf.saved_model.load(copy)


@pytest.mark.parametrize("is_ours", [False, True])
def test_a_custom_gradient_is_not_replaced_by_another(is_ours, tmp_path):
    model = tf.Module()
    model.custom = tf.function(tf.custom_gradient(lambda x: (x * 2, lambda grad: grad)), SCALAR)
    tf.saved_model.save(model, tmp_path)
    loaded = tf.saved_model.load(tmp_path if is_ours else SAMPLES / "saved_by_tf2")
    x = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        y = loaded.custom(x)
    assert float(y) == 2
    with pytest.raises(LookupError, match="custom gradients"):
        tape.gradient(y, x)


@pytest.mark.parametrize("name", ["../words.txt", "/words.txt", "a\\..\\..\\words.txt"])
def test_an_asset_outside_the_folder_is_refused(copy, name):
    edit(copy, lambda graph: setattr(graph.asset_file_def[0], "filename", name))
    with pytest.raises(ValueError, match="outside the model's folder"):
        tf.saved_model.load(copy)


def test_a_missing_file_is_named(copy):
    for name in "assets/words.txt", "variables/variables.index", "saved_model.pb":
        (copy / name).unlink()
        with pytest.raises((OSError, tf.errors.NotFoundError), match=name):
            tf.saved_model.load(copy)
    assert not tf.saved_model.contains_saved_model(copy)


@pytest.mark.parametrize(("sample", "tags"), [("saved_by_tf1", "flow"), ("saved_by_tf2", None)])
def test_damage_is_harmless_or_names_the_file(sample, tags, tmp_path):
    folder, generator = Path(shutil.copytree(SAMPLES / sample, tmp_path / "m")), random.Random(0)
    for file in folder / "saved_model.pb", *sorted((folder / "variables").iterdir()):
        whole, messages = file.read_bytes(), []
        for turn in range(60 if file.suffix == ".pb" else 6):
            data, at = bytearray(whole), generator.randrange(len(whole))
            data[at] ^= 1 << generator.randrange(8)
            file.write_bytes(data if turn % 6 else whole[:at])
            try:
                tf.saved_model.load(folder, tags)
            except (OSError, ValueError, RuntimeError, tf.errors.OpError) as error:
                messages.append(str(error))
        assert messages
        assert [text for text in messages if str(file) not in text and "assets" not in text] == []
        file.write_bytes(whole)


class Model(tf.Module):
    def __init__(self):
        super().__init__()
        self.layers = [{"w": tf.Variable(2.0)}, None, tf.Variable(3, trainable=False)]

    @tf.function
    def __call__(self, x, *, twice=False):
        y = x * self.layers[0]["w"]
        return {"y": y + y if twice else y, "none": None}


def test_a_function_is_saved_with_the_traces_that_it_has(tmp_path):
    model = Model()
    model(tf.ones([2]))
    model.__call__.get_concrete_function(tf.TensorSpec(None), twice=True)
    tf.saved_model.save(model, tmp_path)
    loaded = tf.saved_model.load(tmp_path)
    assert (loaded.layers[1], loaded.layers[2].trainable, list(loaded.signatures)) == (
        None,
        False,
        [],
    )
    assert loaded([1, 2])["y"].numpy().tolist() == [2, 4]
    with tf.GradientTape() as tape:
        result = loaded(tf.constant(5.0), twice=True)
    assert (float(tape.gradient(result["y"], loaded.layers[0]["w"])), result["none"]) == (10, None)
    with pytest.raises(ValueError, match=r"(?s)shape=\(3,\).*saved only for.*shape=\(2,\)"):
        loaded(tf.ones([3]))


def test_a_function_with_random_numbers_keeps_its_results(tmp_path):
    noisy = tf.function(lambda x: x + tf.random.uniform([]), SCALAR)
    tf.saved_model.save(tf.Module(), tmp_path, noisy)
    signature = tf.saved_model.load(tmp_path).signatures["serving_default"]
    assert 5 <= float(signature(5.0)["output_0"]) <= 6


def test_a_loaded_model_is_saved_over_itself(copy):
    loaded = tf.saved_model.load(copy)
    del loaded.unused, loaded.custom
    loaded.scores.assign_add([10.0] * 3)
    tf.saved_model.save(loaded, copy)
    moved = copy.rename(copy.with_name("moved"))
    signature = tf.saved_model.load(moved).signatures["serving_default"]
    assert signature(tf.constant(["cat"]))["output_0"].numpy().tolist() == [12]


def test_what_cannot_be_saved_is_refused_before_anything_is_written(tmp_path):
    stray = tf.Variable(1.0, name="stray")
    cases = [
        (lambda x: x * stray, AssertionError, "the variable 'stray:0'"),
        (lambda x: tf.numpy_function(np.sin, [x], tf.float32), NotImplementedError, "py_function"),
        (lambda x: [[x]], ValueError, "flat list"),
    ]
    for function, kind, phrase in cases:
        with pytest.raises(kind, match=phrase):
            tf.saved_model.save(tf.Module(), tmp_path, tf.function(function, SCALAR))
    with pytest.raises(ValueError, match="input_signature"):
        tf.saved_model.save(tf.Module(), tmp_path, tf.function(tf.sin))
    assert not list(tmp_path.iterdir())


def test_a_checkpoint_holds_a_mutable_table(tmp_path):
    first, second = (tf.lookup.experimental.MutableHashTable(tf.string, tf.int32, 0) for _ in "ab")
    first.insert(["a"], [7])
    second.insert(["b"], [8])
    path = tf.train.Checkpoint(table=first).write(tmp_path / "table")
    tf.train.Checkpoint(table=second).read(path).assert_consumed()
    assert second.lookup(["a", "b"]).numpy().tolist() == [7, 0]
