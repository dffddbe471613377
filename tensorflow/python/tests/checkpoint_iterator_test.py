"""An iterator in a checkpoint goes on from where it was saved."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tensorflow as tf

Dataset = tf.data.Dataset
STORED = Path(__file__).with_name("stored") / "iterator-v1"
STAGES = {
    "shuffle": lambda d: d.shuffle(3, 1),
    "shuffle all": lambda d: d.shuffle(tf.data.UNKNOWN_CARDINALITY, 2),
    "repeat": lambda d: d.repeat(2),
    "skip": lambda d: d.skip(1),
    "shard": lambda d: d.shard(2, 1),
    "batch": lambda d: d.batch(3).unbatch(),
    "cache": Dataset.cache,
    "prefetch": lambda d: d.prefetch(2),
    "map": lambda d: d.map(lambda x: x + 1, 3),
    "filter": lambda d: d.filter(lambda x: x % 3 > 0),
    "errors": lambda d: d.map(lambda x: 12 // (x % 4)).prefetch(3).ignore_errors(),
    "concatenate": lambda d: d.concatenate(Dataset.range(3).shuffle(3, 4)),
    "zip": lambda d: d.enumerate().map(lambda i, x: i + x),
    "flat_map": lambda d: d.flat_map(lambda x: Dataset.range(x % 3).shuffle(2, 5)),
    "interleave": lambda d: d.interleave(lambda x: Dataset.range(x % 4), 2, 2, 2),
}


def values(iterator):
    return [np.asarray(element.numpy()).tolist() for element in iterator]


def saved_after(count, dataset, folder):
    iterator = iter(dataset)
    for _ in range(count):
        next(iterator)
    return iterator, tf.train.Checkpoint(it=iterator).write(folder / "saved")


def restored(dataset, path):
    iterator = iter(dataset)
    tf.train.Checkpoint(it=iterator).read(path).assert_consumed()
    return iterator


def check_every_place(make, folder):
    whole = values(make())
    assert whole
    for count in range(len(whole) + 1):
        assert values(restored(make(), saved_after(count, make(), folder)[1])) == whole[count:]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(sorted(STAGES)), max_size=5), st.floats(0, 1))
def test_any_pipeline_goes_on_as_if_it_had_not_stopped(tmp_path_factory, stages, share):
    def make():
        dataset = Dataset.range(7)
        for stage in stages:
            dataset = STAGES[stage](dataset)
        return dataset

    whole = values(make())
    count = round(share * len(whole))
    first, path = saved_after(count, make(), tmp_path_factory.mktemp("iterator"))
    assert values(restored(make(), path)) == values(first) == whole[count:]


def test_the_seeds_of_later_epochs_are_saved(tmp_path):
    check_every_place(lambda: Dataset.range(3).shuffle(3, 1).batch(2).repeat(3).take(5), tmp_path)


def test_a_shuffle_without_a_seed_goes_on_in_the_same_order(tmp_path):
    def make():
        return Dataset.range(20).shuffle(20).cache().repeat(2).shuffle(5).repeat(2)

    first, path = saved_after(25, make(), tmp_path)
    assert values(restored(make(), path)) == values(first)


def test_files_go_on_at_their_offset(tmp_path):
    paths = [str(tmp_path / name) for name in ("a.gz", "b.gz")]
    for path, text in zip(paths, (b"one\ntwo\n", b"six\nten\n"), strict=True):
        Path(path).write_bytes(gzip.compress(text))
    check_every_place(lambda: tf.data.TextLineDataset(paths, "GZIP"), tmp_path)
    check_every_place(
        lambda: tf.data.FixedLengthRecordDataset(paths, 2, 1, 3, None, "GZIP"), tmp_path
    )

    path = saved_after(2, tf.data.TextLineDataset(paths, "GZIP"), tmp_path)[1]
    Path(paths[0]).write_bytes(gzip.compress(b"one\n"))
    with pytest.raises(tf.errors.DataLossError, match=r"a\.gz .* shorter"):
        restored(tf.data.TextLineDataset(paths, "GZIP"), path)


def test_a_file_cache_is_never_left_with_a_part_of_a_pass(tmp_path):
    def make():
        return Dataset.range(4).cache(str(tmp_path / "numbers"))

    assert values(restored(make(), saved_after(2, make(), tmp_path)[1])) == [2, 3]
    assert not (tmp_path / "numbers.cache").exists()
    check_every_place(make, tmp_path)


def test_an_iterator_that_is_made_after_the_restore_and_used_in_a_function(tmp_path):
    checkpoint = tf.train.Checkpoint()
    checkpoint.read(saved_after(3, Dataset.range(9), tmp_path)[1])
    checkpoint.it = iter(Dataset.range(9))
    assert tf.function(lambda: next(checkpoint.it))() == 3


@pytest.mark.parametrize(
    "other", [Dataset.range(9).skip(0), Dataset.range(2), Dataset.range(9, output_type=tf.int32)]
)
def test_another_pipeline_is_refused_and_nothing_changes(tmp_path, other):
    first = iter(Dataset.range(9))
    values(next(first) for _ in range(5))
    path = tf.train.Checkpoint(a=tf.Variable(1), it=first).write(tmp_path / "saved")
    checkpoint = tf.train.Checkpoint(a=tf.Variable(0), it=iter(other))
    with pytest.raises(tf.errors.NotFoundError, match=r"'it/.*another pipeline"):
        checkpoint.read(path)
    assert (checkpoint.a, next(checkpoint.it)) == (0, 0)


@pytest.mark.parametrize(
    ("dataset", "words"),
    [
        (Dataset.from_generator(lambda: range(3), tf.int64).prefetch(1), "from_generator"),
        (Dataset.range(3).map(lambda _: tf.random.uniform([])), "RandomUniform is stateful"),
        (Dataset.range(3).map(lambda x: tf.numpy_function(abs, [x], tf.int64)), "PyFunc"),
    ],
)
def test_a_state_that_cannot_be_saved_is_named(tmp_path, dataset, words):
    with pytest.raises(tf.errors.FailedPreconditionError, match=words):
        saved_after(1, dataset, tmp_path)
    assert not list(tmp_path.iterdir())


def stored_pipeline():
    dataset = Dataset.range(90).take(80)
    for stage in STAGES.values():
        dataset = stage(dataset)
    return dataset.enumerate().map(lambda i, x: 10 * i + x).shuffle(4, 7).batch(2).repeat(2)


def test_an_iterator_of_version_1_opens():
    whole = values(stored_pipeline())
    assert len(whole) > 4
    assert values(restored(stored_pipeline(), STORED / "saved")) == whole[2:]
