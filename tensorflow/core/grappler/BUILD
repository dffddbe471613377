load("//tensorflow:tensorflow.bzl", "tf_cc_library")

tf_cc_library(
    name = "grappler",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "optimizer.h",
            "*_test.cc",
        ],
    ),
    hdrs = ["optimizer.h"],
    copts = ["-ftree-vectorize"],  # For scaling weights.
    visibility = [
        "//tensorflow/c:__subpackages__",
        "//tensorflow/core/cluster:__pkg__",
        "//tensorflow/core/runtime:__pkg__",
    ],
    deps = [
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
    ],
)
