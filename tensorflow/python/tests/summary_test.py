"""What TensorBoard and Keras need of any `tensorflow` that they find."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tensorflow as tf
from tensorflow.python.util import deprecation

v1 = tf.compat.v1


def logged(folder):
    """The step, tag, dashboard and value of each summary."""
    (file,) = folder.glob("events.out.tfevents.*")
    first, *events = v1.train.summary_iterator(file)
    assert first.file_version == "brain.Event:2"
    return [
        (e.step, v.tag, v.metadata.plugin_data.plugin_name, tf.make_ndarray(v.tensor).tolist())
        for e in events
        for v in e.summary.value
    ]


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "traced"])
def test_each_kind_is_logged(tmp_path, wrap):
    def log(step):
        with tf.name_scope("train"):
            tf.summary.scalar("my loss", 0.5, step)
        tf.summary.histogram("weights", [0, 1, 1, 4], step, buckets=2)
        tf.summary.text("note", "words", step)
        tf.summary.image("input", tf.fill([2, 1, 3, 1], 2.0), step, max_outputs=1)

    with tf.summary.create_file_writer(tmp_path).as_default():
        wrap(log)(tf.constant(7))
    *others, (_, _, dashboard, (width, height, png)) = logged(tmp_path)
    assert others == [
        (7, "train/my loss", "scalars", 0.5),
        (7, "weights", "histograms", [[0, 2, 3], [2, 4, 1]]),
        (7, "note", "text", b"words"),
    ]
    assert (dashboard, width, height) == ("images", b"3", b"1")
    assert tf.io.decode_png(png).numpy().ravel().tolist() == [255] * 3


def test_a_traced_function_follows_the_step_and_the_condition(tmp_path):
    step, writer = tf.Variable(0), tf.summary.create_file_writer(tmp_path)

    @tf.function
    def log():
        with writer.as_default(step), tf.summary.record_if(lambda: step % 2 == 0):
            return tf.summary.scalar("x", step * 10)

    written = []
    for _ in range(3):
        written.append(bool(log()))
        step.assign_add(1)
    assert written == [True, False, True]
    assert logged(tmp_path) == [(0, "x", "scalars", 0), (2, "x", "scalars", 20)]


def test_nothing_is_written_without_a_writer_or_a_step(tmp_path):
    assert not tf.summary.scalar("x", 1, 0)
    with tf.summary.create_noop_writer().as_default():
        assert not tf.summary.scalar("x", 1, 0)
    with tf.summary.create_file_writer(tmp_path).as_default():
        with pytest.raises(ValueError, match="needs a `step`"):
            tf.summary.scalar("x", 1)
        with pytest.raises(ValueError, match="'x' must be a scalar"):
            tf.summary.scalar("x", [1, 2], 0)
    assert logged(tmp_path) == []


@pytest.mark.parametrize(
    ("data", "counts"), [([], [0, 0]), ([3, 3], [0, 2]), ([1, np.nan], [0, 0])]
)
def test_histograms_of_odd_data(tmp_path, data, counts):
    with tf.summary.create_file_writer(tmp_path).as_default(0):
        tf.summary.histogram("x", data, buckets=2)
    assert [row[2] for row in logged(tmp_path)[0][3]] == counts


def records_so_far(reader):
    found = []
    try:
        found.extend(reader)
    except tf.errors.DataLossError as error:
        if "truncated" not in error.message:
            raise
    return found


@given(st.lists(st.binary(max_size=20), max_size=4), st.integers(1, 30), st.booleans())
def test_a_growing_file_gives_each_record_once(tmp_path_factory, records, piece, reopens):
    path = tmp_path_factory.mktemp("log") / "records"
    with tf.io.TFRecordWriter(path) as writer:
        for record in records:
            writer.write(record)
    whole, found = path.read_bytes(), []
    with path.open("wb", buffering=0) as file:
        reader = v1.io.tf_record_iterator(path)
        for start in range(0, len(whole), piece):
            file.write(whole[start : start + piece])
            if reopens:
                reader.close()
                reader.reopen()
            found += records_so_far(reader)
    assert found == records


@pytest.mark.parametrize("place", [0, 9, 13, -1])
def test_a_damaged_record_is_refused(tmp_path, place):
    with tf.io.TFRecordWriter(tmp_path / "records") as writer:
        writer.write(b"data")
    damaged = bytearray((tmp_path / "records").read_bytes())
    damaged[place] ^= 1
    (tmp_path / "records").write_bytes(damaged)
    with pytest.raises(tf.errors.DataLossError, match="at offset 0: corrupted record"):
        next(v1.io.tf_record_iterator(tmp_path / "records"))


def test_compressed_records_are_read_in_a_graph_too(tmp_path):
    with tf.io.TFRecordWriter(tmp_path / "records", "GZIP") as writer:
        writer.write(b"data")
    with tf.Graph().as_default():
        assert list(v1.python_io.tf_record_iterator(tmp_path / "records", "GZIP")) == [b"data"]


def test_the_projector_can_read_an_embedding(tmp_path):
    tf.train.Checkpoint(words=tf.Variable([[1.0, 2.0]])).save(tmp_path / "model")
    reader, name = tf.train.load_checkpoint(tmp_path), "words/.ATTRIBUTES/VARIABLE_VALUE"
    assert reader.get_variable_to_shape_map()[name] == [1, 2]
    assert (reader.has_tensor(name), reader.has_tensor("other")) == (True, False)
    assert reader.get_tensor(name).tolist() == [[1, 2]]


def test_the_classes_that_keras_tests_its_values_against():
    assert isinstance(tf.TensorSpec([1]), tf.TypeSpec)
    assert isinstance(tf.TensorShape([1]).dims[0], v1.Dimension)
    assert isinstance(tf.SparseTensor([[0]], [1], [2]), tf.__internal__.CompositeTensor)


def test_text_and_bytes(tmp_path):
    assert tf.compat.as_text(tf.compat.as_bytes("é")) == "é"
    assert (tf.compat.as_str_any(b"a"), tf.compat.as_str_any(1)) == ("a", "1")
    assert tf.compat.path_to_str(tmp_path) == str(tmp_path)
    with pytest.raises(TypeError, match="not int"):
        tf.compat.as_bytes(1)


def test_the_context_in_which_tensorboard_opens_logs_serves_for_several(tmp_path):
    tf.summary.create_file_writer(tmp_path).close()
    (file,) = tmp_path.iterdir()
    for _ in range(2):
        with deprecation.silence():
            assert len(list(v1.io.tf_record_iterator(file))) == 1
