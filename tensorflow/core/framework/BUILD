load("//tensorflow:tensorflow.bzl", "tf_cc_library")

tf_cc_library(
    name = "framework",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tensorflow/c:__subpackages__",
        "//tensorflow/core/gradients:__pkg__",
        "//tensorflow/core/kernels:__pkg__",
        "//tensorflow/core/ops:__pkg__",
        "//tensorflow/core/runtime:__pkg__",
    ],
    deps = ["//tensorflow/core/platform"],
)
