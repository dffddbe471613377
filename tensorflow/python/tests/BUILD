load("//tensorflow:tensorflow.bzl", "tf_py_test")

# Few targets, because each pays for starting Python and pytest. They take about equally long, so
# that no core waits for the last one.

OPS = glob(["*ops_test.py"]) + [
    "gradients_test.py",
    "tensor_test.py",
]

CHECKPOINTS = glob(["checkpoint*_test.py"]) + [
    "exchange_test.py",
    "lowered_test.py",
    "saved_model_test.py",
    "v1_test.py",
]

TRACING = glob([
    "autograph*_test.py",
    "optimizer*_test.py",
]) + [
    "control_flow_test.py",
    "executor_test.py",
    "function_test.py",
    "process_test.py",
    "retracing_test.py",
]

DATA = glob(
    ["stored/**"],
    allow_empty = True,
) + ["//tensorflow/tools/pip_package:pyproject.toml"]

tf_py_test(
    name = "ops_test",
    size = "medium",
    srcs = ["conftest.py"] + OPS,
)

tf_py_test(
    name = "checkpoint_test",
    size = "medium",
    srcs = ["conftest.py"] + CHECKPOINTS,
    data = DATA + ["//tensorflow/core/exchange:testdata"],
)

tf_py_test(
    name = "tracing_test",
    size = "medium",
    srcs = ["conftest.py"] + TRACING,
    data = DATA,
)

tf_py_test(
    name = "runtime_test",
    size = "medium",
    srcs = ["conftest.py"] + glob(
        ["*_test.py"],
        exclude = OPS + CHECKPOINTS + TRACING + ["train_digits_test.py"],
    ),
    data = DATA,
)

tf_py_test(
    name = "train_digits_test",
    srcs = ["train_digits_test.py"],
    data = ["//examples:train_digits.py"],
)
