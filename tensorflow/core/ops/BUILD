load("//tensorflow:tensorflow.bzl", "tf_cc_library")

tf_cc_library(
    name = "ops",
    srcs = [
        "array_ops.cc",
        "math_ops.cc",
        "nn_ops.cc",
        "shape_fns.h",
        "variable_ops.cc",
    ],
    visibility = ["//tensorflow/core:__pkg__"],
    deps = [
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
    ],
    alwayslink = True,  # Only the registry reaches these.
)
