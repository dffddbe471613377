"""Seeded pipelines give TensorFlow's numbers in each epoch and pass. These are from 2.22."""

import pytest

import tensorflow as tf

Dataset = tf.data.Dataset
# The epochs of `shuffled()`, in turn.
ORDERS = ["04132", "13420", "23041", "30421", "21043", "04321", "31402", "24130"]
NOISE = [448, 271, 854, 964, 270, 147]


@pytest.fixture(autouse=True)
def seed():
    tf.random.set_seed(1)
    yield
    tf.random.set_seed(None)


def shuffled():
    return Dataset.range(5).shuffle(5, 1)


def noise(count=3, **options):
    return Dataset.range(count).map(lambda _: tf.random.uniform([], 0, 1000, tf.int64), **options)


def numbers(dataset):
    return [int(x) for x in dataset]


@pytest.mark.parametrize(
    ("stages", "first", "second"),
    [
        (lambda d: d.repeat(2), [0, 1], [2, 3]),
        (lambda d: d.map(lambda x: x).skip(0).repeat(2), [0, 1], [2, 3]),
        (lambda d: d.batch(5).repeat(2).unbatch(), [0, 1], [3, 4]),
        (lambda d: d.batch(5).repeat(1).unbatch(), [0], [1]),
        (lambda d: d.take(0).concatenate(d), [0], [1]),
        (lambda d: d.skip(-1).concatenate(d), [0], [1]),
        (lambda d: Dataset.zip(Dataset.range(5), d.repeat()).map(lambda _, x: x), [0], [2]),
        (lambda d: Dataset.range(1).flat_map(lambda _: d.repeat(2)), [0, 1], [3, 4]),
    ],
)
def test_which_epochs_of_a_shuffle_each_pass_takes(stages, first, second):
    dataset = stages(shuffled())
    for epochs in first, second:
        assert "".join(map(str, numbers(dataset))) == "".join(ORDERS[i] for i in epochs)


@pytest.mark.parametrize("options", [{}, {"num_parallel_calls": 1}])
def test_random_ops_start_anew_in_each_pass_but_not_in_each_epoch(options):
    dataset = noise(**options).repeat(2)
    assert numbers(dataset) == numbers(dataset) == NOISE
    assert dataset.reduce(tf.constant(0, tf.int64), tf.add) == sum(NOISE)


def test_each_iterator_and_each_use_of_a_dataset_has_its_own_stream():
    dataset = noise()
    assert [numbers(pair) for pair in zip(dataset, dataset, strict=True)] == [
        [x, x] for x in NOISE[:3]
    ]
    assert numbers(dataset.concatenate(dataset)) == 2 * NOISE[:3]


def test_setting_the_seed_leaves_a_running_pass_alone():
    found = []
    for x in noise(6):
        found.append(int(x))
        tf.random.set_seed(1)
    assert found == NOISE


def test_none_is_a_size_and_a_padding_value_but_no_shape():
    rows = Dataset.range(1, 3).map(lambda n: (tf.range(n), n))
    ((padded, _),) = rows.padded_batch(2, ([None], []), (tf.constant(-1, tf.int64), None))
    assert padded.numpy().tolist() == [[0, -1], [0, 1]]
    with pytest.raises(ValueError, match="cannot be None"):
        rows.padded_batch(2, ([None], None))
