load("//tensorflow:tensorflow.bzl", "tf_py_test")

# Few targets, because each pays for starting Python and pytest.

tf_py_test(
    name = "ops_test",
    srcs = [
        "conftest.py",
        "gradients_test.py",
        "ops_test.py",
        "tensor_test.py",
    ],
)

tf_py_test(
    name = "runtime_test",
    srcs = [
        "function_test.py",
        "process_test.py",
        "tape_test.py",
        "variables_test.py",
    ],
    data = ["//tensorflow/tools/pip_package:pyproject.toml"],
)

tf_py_test(
    name = "train_digits_test",
    srcs = ["train_digits_test.py"],
    data = ["//examples:train_digits.py"],
)
