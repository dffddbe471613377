exports_files(["tensorflow.bzl"])

# The package `tensorflow`. These modules list the public API; python/ implements it.
py_library(
    name = "tensorflow_py",
    srcs = glob(
        ["**/*.py"],
        exclude = [
            "c/**",
            "core/**",
            "tools/**",
        ],
    ),
    data = ["py.typed"],
    visibility = ["//visibility:public"],
    deps = [
        "//tensorflow/core:core_py",
        "//tensorflow/python",
    ],
)
