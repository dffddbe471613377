load("//tensorflow:tensorflow.bzl", "tf_py_test")

# There are only two targets, because each pays about a second for starting Python and pytest. They
# take about equally long, so that on two cores neither waits for the other. To run a part of one,
# pass --test_filter.

OPS = glob(["*ops_test.py"]) + [
    "arrays_test.py",
    "edge_values_test.py",
    "gradients_test.py",
    "nn_test.py",
    "ragged_test.py",
    "tensor_test.py",
    "train_digits_test.py",
]

tf_py_test(
    name = "ops_test",
    size = "medium",
    srcs = OPS + [
        "conftest.py",
        "//tensorflow/python/tests/files:plugin_test.py",
        "//tensorflow/tools/oracle:consistency_test.py",
    ],
    data = [
        "//examples:train_digits.py",
        "//tensorflow/python/tests/files:plugins",
        "//tensorflow/tools/oracle:support",
    ],
)

tf_py_test(
    name = "runtime_test",
    size = "medium",
    srcs = ["conftest.py"] + glob(
        ["*_test.py"],
        exclude = OPS,
    ),
    data = glob(["stored/**"]) + [
        "//tensorflow/core/exchange:testdata",
        "//tensorflow/tools/pip_package:pyproject.toml",
    ],
)
