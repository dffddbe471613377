load("@rules_python//python:py_library.bzl", "py_library")
load("//tensorflow:tensorflow.bzl", "if_mobile", "tf_cc_library")

# Everything that registers itself.
tf_cc_library(
    name = "all_ops",
    visibility = [
        "//tensorflow/c:__pkg__",
        "//tensorflow/core:__subpackages__",
    ],
    deps = [
        "//tensorflow/core/io",
        "//tensorflow/core/kernels",
        "//tensorflow/core/ops",
    ] + if_mobile(
        [":mobile"],
        [
            "//tensorflow/core/data",
            "//tensorflow/core/gradients",
        ],
    ),
)

tf_cc_library(
    name = "mobile",
    srcs = ["mobile.cc"],
    deps = ["//tensorflow/core/framework"],
    alwayslink = True,
)

# The modules tensorflow.core.FOLDER.NAME_pb2.
py_library(
    name = "core_py",
    srcs = ["__init__.py"],
    data = ["//tensorflow/core/protos:descriptors.binpb"],
    visibility = ["//tensorflow:__pkg__"],
)
