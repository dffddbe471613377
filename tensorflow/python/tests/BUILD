load("//tensorflow:tensorflow.bzl", "tf_py_test")

# Few targets, because each pays for starting Python and pytest.

OPS = glob(["*ops_test.py"]) + [
    "gradients_test.py",
    "tensor_test.py",
]

tf_py_test(
    name = "ops_test",
    size = "medium",
    srcs = ["conftest.py"] + OPS,
)

tf_py_test(
    name = "runtime_test",
    size = "medium",
    srcs = ["conftest.py"] + glob(
        ["*_test.py"],
        exclude = OPS + ["train_digits_test.py"],
    ),
    data = glob(
        ["stored/**"],
        allow_empty = True,
    ) + ["//tensorflow/tools/pip_package:pyproject.toml"],
)

tf_py_test(
    name = "train_digits_test",
    srcs = ["train_digits_test.py"],
    data = ["//examples:train_digits.py"],
)
