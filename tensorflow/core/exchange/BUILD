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
        "//tensorflow/core/distributed:__pkg__",
        "//tensorflow/core/io:__pkg__",
    ],
    deps = [
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
        "//tensorflow/core/protos",
        "//tensorflow/core/runtime",
    ],
)

filegroup(
    name = "testdata",
    srcs = glob(["testdata/**"]),
    visibility = [
        "//tensorflow/c:__pkg__",
        "//tensorflow/python/tests:__pkg__",
    ],
)

exports_files(["testdata/saved_by_tf1/saved_model.pb"])

tf_cc_test(
    name = "exchange_test",
    srcs = glob(["*_test.cc"]),
    data = [":testdata"],
    deps = [
        ":exchange",
        "//tensorflow/core:all_ops",
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
        "//tensorflow/core/protos",
        "//tensorflow/core/runtime",
    ],
)
