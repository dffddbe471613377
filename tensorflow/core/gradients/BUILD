load("//tensorflow:tensorflow.bzl", "tf_cc_library")

tf_cc_library(
    name = "gradients",
    srcs = [
        "array_grad.cc",
        "helpers.cc",
        "helpers.h",
        "math_grad.cc",
        "nn_grad.cc",
    ],
    visibility = ["//tensorflow/core:__pkg__"],
    deps = ["//tensorflow/core/framework"],
    alwayslink = True,  # Only the registry reaches these.
)
