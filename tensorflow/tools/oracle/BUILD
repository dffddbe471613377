load("//tensorflow:tensorflow.bzl", "tf_py_test")

# bazel test //tensorflow/tools/oracle:oracle_test --test_env=TF_ORACLE_PYTHON=VENV/bin/python
tf_py_test(
    name = "oracle_test",
    size = "medium",
    srcs = ["oracle_test.py"],
    data = [
        "cases.py",
        "//examples:train_digits.py",
    ],
    tags = [
        "external",  # Bazel cannot see the oracle, so it must not cache the result.
        "manual",
        "no-sandbox",
    ],
    wheel = False,
)
