load("//tensorflow:tensorflow.bzl", "tf_cc_library")

tf_cc_library(
    name = "data",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tensorflow/c:__subpackages__",
        "//tensorflow/core:__subpackages__",
    ],
    deps = [
        "//tensorflow/core/exchange",
        "//tensorflow/core/framework",
        "//tensorflow/core/io",
        "//tensorflow/core/platform",
        "//tensorflow/core/runtime",
    ],
    alwayslink = True,  # Only the registry reaches these.
)
