load("//tensorflow:tensorflow.bzl", "tf_cc_library", "tf_cc_test")

tf_cc_library(
    name = "exchange",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = ["-Os"],  # None of this is hot.
    visibility = [
        "//tensorflow/c:__subpackages__",
        "//tensorflow/core/data:__pkg__",
        "//tensorflow/core/io:__pkg__",
    ],
    deps = [
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
        "//tensorflow/core/protos",
        "//tensorflow/core/runtime",
    ],
)

tf_cc_test(
    name = "exchange_test",
    srcs = glob(["*_test.cc"]),
    data = glob(["testdata/*"]),
    deps = [
        ":exchange",
        "//tensorflow/core:all_ops",
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
        "//tensorflow/core/protos",
        "//tensorflow/core/runtime",
    ],
)
