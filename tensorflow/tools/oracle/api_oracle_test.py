"""Each public name is the original's, and has the same parameters, in order, with the same defaults."""

import collections
import re

import pytest
import signatures
from asking import ask_original, public_names

# The original's objects have these too, but on a subclass, on each instance or in a private module.
REACHED_OTHERWISE = {
    *(f"tf.Tensor.{x}" for x in ["consumers", "device", "graph", "numpy", "op", "value_index"]),
    "tf.Variable.handle",
    "tf.Variable.is_initialized",
    "tf.Variable.numpy",
    "tf.errors.InaccessibleTensorError",
}
OPTIONS = "tf.io.TFRecordOptions"  # The same holds for its attributes.
# The original lacks these.
OUR_OWN = {
    "tf.IndexedSlices.is_tensor_like",
    "tf.SparseTensor.is_tensor_like",
    "tf.compat.v1.InteractiveSession.reset",
    "tf.compat.v1.train.Checkpoint.read",
    "tf.data.experimental.service.DispatcherConfig.host",
    "tf.data.experimental.service.DispatcherConfig.tls",
    "tf.data.experimental.service.WorkerConfig.host",
    "tf.data.experimental.service.WorkerConfig.tls",
    "tf.distribute.TLS",
    "tf.experimental.register_custom_device",
    "tf.sparse.SparseTensor.is_tensor_like",
}
# Our own parameters, which come last, say where a server listens and how connections are secured.
OUR_PARAMETERS = re.compile(r"(, \*)?(, listen=None|, host='localhost')?, tls=None\)$")
DIFFERENT = {
    **dict.fromkeys(
        ["DType", "Operation", "Tensor", "data.Dataset", "data.Iterator", "data.NumpyIterator"],
        "Only the library makes these, from parts of its own.",
    ),
    "dtypes.DType": "The same.",
    "io.gfile.GFile.readline": "It takes a size, as Python's files do.",
    "io.gfile.GFile.readlines": "It takes a size, as Python's files do.",
    "AUTO_REUSE": "It is a marker, whose value means nothing.",
}
# TensorFlow 1 has functions of its own for these, which do the same with the same arguments.
SAME_MEANING = """
    assert_type case executing_eagerly foldl foldr map_fn scalar_mul scan set_random_seed
    options sigmoid_cross_entropy_with_logits Dataset FixedLengthRecordDataset TFRecordDataset TextLineDataset
"""


@pytest.fixture(scope="module")
def names():
    found = public_names()
    assert len(found) > 2000
    return found


@pytest.fixture(scope="module")
def theirs(names):
    return ask_original("signature", names)


def as_v2(name):
    return name.replace("tf.compat.v1.", "tf.").replace("tf.gfile.Open", "tf.io.gfile.GFile")


def agree(ours, theirs):
    ours = OUR_PARAMETERS.sub(")", ours)
    if theirs.endswith("**kwargs)"):  # We spell out the keywords that the original takes so.
        return positional(ours) == positional(theirs)
    return ours == theirs


def positional(signature):
    """The parameters up to `*args`, or up to those that need their names."""
    return re.match(r"\((.*?(\*\w+|(?=, \*[*,])|(?=\)$)))", signature)[1]


def test_each_name_is_the_originals(theirs):
    missing = {name for name, found in theirs.items() if found is None}
    missing = {name if name in OUR_OWN else as_v2(name) for name in missing}
    missing = {name.replace("tf.python_io.", "tf.io.") for name in missing}
    assert {x for x in missing if not x.startswith(f"{OPTIONS}.")} == REACHED_OTHERWISE | OUR_OWN


def test_each_signature_is_the_originals(names, theirs):
    problems = {}
    for name, ours in signatures.answers(signatures.signature, names).items():
        if theirs[name] is not None and not agree(ours, theirs[name]):
            short = as_v2(name).replace("tf.gfile.", "tf.io.gfile.").removeprefix("tf.")
            problems[short] = f"{name}\n   ours: {ours}\n theirs: {theirs[name]}"
    unexpected = [text for name, text in problems.items() if name not in DIFFERENT]
    assert not unexpected, "\n".join(unexpected)
    assert problems.keys() == DIFFERENT.keys()


def test_v1_shares_a_function_with_v2_only_where_the_original_does(names, theirs):
    """Equal parameters are not enough: the two versions of `where` have the same."""
    ours, original = (
        signatures.answers(signatures.definition, names),
        ask_original("definition", names),
    )
    in_v2 = collections.defaultdict(set)
    for name in names:
        if not name.startswith("tf.compat.v1."):
            in_v2[ours[name]].add(original[name])
    shared = {
        name.rpartition(".")[2]
        for name in names
        if (theirs[name] or "").startswith("(")
        and ours[name] in in_v2
        and original[name] not in in_v2[ours[name]]
    }
    assert shared == set(SAME_MEANING.split())


@pytest.mark.parametrize(
    ("ours", "original"),
    [
        ("(x, rate)", "(x, keep_prob)"),
        ("(x, axis=None)", "(x, axis=-1)"),
        ("(x)", "(x, name=None)"),
        ("(x, *, name=None)", "(x, name=None)"),
        ("(x, y)", "(x, **kwargs)"),
        ("(x, *, name=None)", "(x, *rest, **kwargs)"),
    ],
)
def test_the_comparison_notices_names_defaults_and_kinds(ours, original):
    assert agree(original, original)
    assert not agree(ours, original)
