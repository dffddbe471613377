import collections
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tensorflow as tf
from tensorflow.python.checkpoint import table

STORED = Path(__file__).with_name("stored") / "checkpoint-v1"


class Layer(tf.Module):
    """Makes its variables at its first call."""

    def __init__(self):
        super().__init__()
        self.biases, self.by_name = [], {}

    def __call__(self, start):
        if not self.biases:
            self.kernel = tf.Variable([start, start + 1])
            self.biases.append(tf.Variable(start + 2))
            self.by_name["a/b.c"] = [tf.Variable(start + 3)]
        return self.kernel + self.biases[0] + self.by_name["a/b.c"][0]


def values(checkpoint):
    return [np.asarray(v).tolist() for v in (checkpoint.a, checkpoint.b, checkpoint.text)]


def make(a, b, text):
    return tf.train.Checkpoint(a=tf.Variable(a), b=tf.Variable(b), text=tf.Variable(text))


@pytest.fixture
def saved(tmp_path):
    return make([1.0, 2.0], 3, [b"four", b""]).write(tmp_path / "a [folder]" / "model")


@pytest.fixture
def blank():
    return make([0.0, 0.0], 0, [b"", b""])


SAVED, BLANK = [[1, 2], 3, [b"four", b""]], [[0, 0], 0, [b"", b""]]


def test_round_trip(saved, blank):
    blank.read(saved).assert_consumed()
    assert values(blank) == SAVED
    with pytest.raises(AssertionError, match="no value for save_counter"):  # `write` saves none.
        blank.restore(saved).assert_consumed()


def test_a_checkpoint_of_version_1_opens(blank):
    blank.restore(tf.train.latest_checkpoint(STORED)).assert_consumed()
    assert (values(blank), int(blank.save_counter)) == (SAVED, 1)


def test_a_list_that_was_saved_on_windows_reads_the_same(tmp_path):
    folder = Path(shutil.copytree(STORED, tmp_path / "moved"))
    text = (folder / "checkpoint").read_bytes()
    (folder / "checkpoint").write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    assert tf.train.latest_checkpoint(folder) == str(folder / "model-1")


@pytest.mark.parametrize("suffix", [".index", ".data-00000-of-00001"])
def test_damage_anywhere_is_refused_and_changes_nothing(saved, blank, suffix):
    file = Path(saved + suffix)
    data = file.read_bytes()
    for i in range(len(data)):
        for damaged in data[:i], data[:i] + bytes([data[i] ^ 1 << i % 8]) + data[i + 1 :]:
            file.write_bytes(damaged)
            with pytest.raises(tf.errors.DataLossError, match=f"model{suffix}"):
                blank.restore(saved)
    assert values(blank) == BLANK


def test_a_missing_file_is_named(saved, blank):
    for suffix in ".data-00000-of-00001", ".index":
        os.remove(saved + suffix)
        with pytest.raises(tf.errors.NotFoundError, match=suffix):
            blank.restore(saved)


@pytest.mark.parametrize(("b", "error"), [([0], ValueError), (0.0, tf.errors.InvalidArgumentError)])
def test_one_variable_that_does_not_fit_keeps_all_as_they_were(saved, b, error):
    other = make([0.0, 0.0], b, [b"", b""])
    with pytest.raises(error, match="b/"):
        other.restore(saved)
    assert values(other)[::2] == BLANK[::2]


@pytest.mark.parametrize("renames", range(3))
def test_a_save_that_is_cut_off_leaves_the_earlier_one(saved, blank, monkeypatch, renames):
    from tensorflow.python.io import files

    allowed, write = iter(range(renames)), files.write_atomically

    def write_or_stop(path, parts):
        def until_stopped():
            yield from parts
            if next(allowed, None) is None:
                raise KeyboardInterrupt

        write(path, until_stopped())

    monkeypatch.setattr(files, "write_atomically", write_or_stop)
    with pytest.raises(KeyboardInterrupt):
        make([5.0, 6.0], 7, [b"x", b"y"]).write(saved)
    blank.restore(saved)
    assert values(blank) == SAVED
    assert not list(Path(saved).parent.glob("*temp*"))


def test_saving_again_replaces_the_files(saved, blank):
    for number, count in (8, 3), (9, 2):
        make([5.0, 6.0], number, [b"x", b"y"]).write(saved)
        blank.restore(saved)
        assert (int(blank.b), len(os.listdir(Path(saved).parent))) == (number, count)


@pytest.mark.parametrize("call", [lambda f: f, tf.function])
@pytest.mark.parametrize("as_root", [False, True])
def test_variables_that_are_made_later_get_their_values(tmp_path, call, as_root):
    def checkpoint(layer):
        return tf.train.Checkpoint(layer) if as_root else tf.train.Checkpoint(layers=[layer])

    first, second = Layer(), Layer()
    expected = first(10.0).numpy()
    status = checkpoint(second).restore(checkpoint(first).save(tmp_path / "model"))
    with pytest.raises(AssertionError, match="not used"):
        status.assert_consumed()
    np.testing.assert_array_equal(call(lambda: second(0.0))(), expected)
    status.assert_consumed()


def test_the_status_tells_of_variables_with_no_saved_value(saved, blank):
    blank.extra = tf.Variable(1)
    status = blank.restore(saved).assert_nontrivial_match()
    with pytest.raises(AssertionError, match="no value for extra"):
        status.assert_existing_objects_matched()
    with pytest.raises(AssertionError, match="Nothing but the root"):
        tf.train.Checkpoint(other=tf.Variable(1)).restore(saved).assert_nontrivial_match()


def test_the_manager_keeps_the_last_few_and_carries_on(tmp_path, blank):
    for step in range(4):
        manager = tf.train.CheckpointManager(make([0.0, 0.0], 0, [b"", b""]), tmp_path, 2)
        manager.restore_or_initialize()
        assert int(manager.checkpoint.b) == step
        manager.checkpoint.b.assign_add(1)
        manager.save()
    assert manager.checkpoints == [str(tmp_path / f"ckpt-{n}") for n in (3, 4)]
    assert len(os.listdir(tmp_path)) == 5
    assert tf.train.load_variable(tmp_path, "b/.ATTRIBUTES/VARIABLE_VALUE") == 4


def test_what_cannot_be_saved_is_refused(tmp_path):
    with pytest.raises(ValueError, match="`x`, a float"):
        tf.train.Checkpoint(x=1.0)
    with pytest.raises(ValueError, match="strings as keys"):
        tf.train.Checkpoint(x={1: tf.Variable(1)}).save(tmp_path / "model")
    with pytest.raises(NotImplementedError, match="only eagerly"):
        tf.function(lambda: tf.train.Checkpoint().write(tmp_path / "model"))()
    assert not os.listdir(tmp_path)


@given(st.dictionaries(st.binary(max_size=200), st.binary(max_size=200)))
def test_tables_round_trip(items):
    assert table.decode(table.encode(items)) == items


def test_a_stored_checkpoint_from_before_iterators_were_saved_opens_whole():
    model = tf.Module()
    model.pair = collections.namedtuple("Pair", "x y")(tf.Variable(0), [tf.Variable(0)])
    model.by_name = collections.OrderedDict()
    model.tied = 2 * [tf.Variable(0)]
    checkpoint = tf.train.Checkpoint(model=model)
    status = checkpoint.restore(STORED.with_name("containers-v1") / "model-1")
    model.by_name["a/b.c"] = (tf.Variable(0),)
    status.assert_consumed()
    assert [int(variable) for variable in model.variables] == [3, 1, 2, 4]

    model.batches = iter(tf.data.Dataset.range(3))  # The saved module had one too.
    assert next(model.batches) == 0
    with pytest.raises(AssertionError, match=r"no value for model\.batches"):
        status.assert_consumed()
