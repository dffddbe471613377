load("//tensorflow:tensorflow.bzl", "tf_py_test")

SUPPORT = glob(
    ["**/*.py"],
    exclude = [
        "*_test.py",
        "conftest.py",
    ],
)

# It needs no oracle, and runs as a part of //tensorflow/python/tests:ops_test.
exports_files(["consistency_test.py"])

filegroup(
    name = "support",
    srcs = SUPPORT + ["conftest.py"],
    visibility = ["//tensorflow/python/tests:__pkg__"],
)

# bazel test //tensorflow/tools/oracle:oracle_test --test_env=TF_ORACLE_PYTHON=VENV/bin/python
tf_py_test(
    name = "oracle_test",
    size = "enormous",
    srcs = ["conftest.py"] + glob(["*oracle_test.py"]),
    data = SUPPORT + [
        "//examples:programs",
        "//examples/filesystem_plugin:memory_plugin.so",
        "//tensorflow/tools/docs:public_api.py",
    ],
    tags = [
        "external",  # Bazel cannot see the oracle, so it must not cache the result.
        "manual",
        "no-sandbox",
    ],
    wheel = False,
)
