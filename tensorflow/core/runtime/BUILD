load("//tensorflow:tensorflow.bzl", "tf_cc_library")

tf_cc_library(
    name = "runtime",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//tensorflow/c:__subpackages__"],
    deps = [
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
    ],
)
