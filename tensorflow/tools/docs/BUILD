load("@rules_python//python:py_binary.bzl", "py_binary")
load("//tensorflow:tensorflow.bzl", "tf_py_test")

py_binary(
    name = "tf_doctest",
    srcs = ["tf_doctest.py"],
    deps = ["//tensorflow:tensorflow_py"],
)

tf_py_test(
    name = "tf_doctest_test",
    srcs = ["tf_doctest_test.py"],
    data = ["tf_doctest.py"],
    wheel = False,
)

exports_files(["public_api.py"])

py_binary(
    name = "public_api",
    srcs = ["public_api.py"],
    deps = ["//tensorflow:tensorflow_py"],
)

tf_py_test(
    name = "public_api_test",
    srcs = ["public_api_test.py"],
    data = [
        "public_api.py",
        "//:docs/framework/api.md",
    ],
    wheel = False,
)

py_binary(
    name = "commands_stub",
    srcs = ["commands_stub.py"],
    deps = ["//tensorflow:tensorflow_py"],
)

tf_py_test(
    name = "commands_stub_test",
    srcs = ["commands_stub_test.py"],
    data = ["commands_stub.py"],
    wheel = False,
)
