load("//tensorflow:tensorflow.bzl", "tf_cc_library")

tf_cc_library(
    name = "headers",
    hdrs = ["binding_api.h"],
    visibility = ["//tensorflow/python:__pkg__"],
    deps = ["//tensorflow/c:headers"],
)

tf_cc_library(
    name = "implementation",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["binding_api.h"],
    ),
    visibility = ["//tensorflow/c:__pkg__"],
    deps = [
        ":headers",
        "//tensorflow/c:implementation",
        "//tensorflow/core/data",
        "//tensorflow/core/distributed",
        "//tensorflow/core/exchange",
        "//tensorflow/core/framework",
        "//tensorflow/core/grappler",
        "//tensorflow/core/io",
        "//tensorflow/core/platform",
        "//tensorflow/core/protos",
        "//tensorflow/core/runtime",
    ],
    alwayslink = True,
)
