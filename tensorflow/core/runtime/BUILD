load("//tensorflow:tensorflow.bzl", "tf_cc_library", "tf_cc_test")

tf_cc_library(
    name = "runtime",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tensorflow/c:__subpackages__",
        "//tensorflow/core/cluster:__pkg__",
        "//tensorflow/core/data:__pkg__",
        "//tensorflow/core/distributed:__pkg__",
        "//tensorflow/core/exchange:__pkg__",
        "//tensorflow/core/io:__pkg__",
    ],
    deps = [
        "//tensorflow/core/framework",
        "//tensorflow/core/grappler",
        "//tensorflow/core/platform",
    ],
    alwayslink = True,  # It registers the ops that call functions.
)

tf_cc_test(
    name = "runtime_test",
    size = "medium",
    srcs = [
        "all_ops_test.cc",
        "executor_test.cc",
    ],
    env = {"TF_NUM_INTRAOP_THREADS": "4"},
    deps = [
        ":runtime",
        "//tensorflow/core:all_ops",
        "//tensorflow/core/framework",
        "//tensorflow/core/image",
        "//tensorflow/core/platform",
    ],
)
