load("//tensorflow:tensorflow.bzl", "if_mobile", "tf_cc_library", "tf_cc_test")

WITH_ZLIB = [
    "records.cc",
    "streams.cc",
]

tf_cc_library(
    name = "io",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"] + WITH_ZLIB,
    ) + if_mobile([], WITH_ZLIB),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tensorflow/c:__subpackages__",
        "//tensorflow/core:__subpackages__",
    ],
    deps = [
        "//tensorflow/core/exchange",
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
        "//tensorflow/core/protos",
    ] + if_mobile(
        [],
        ["@codecs//:zlib"],
    ),
    alwayslink = True,  # Only the registry reaches the ops.
)

tf_cc_test(
    name = "example_test",
    srcs = ["example_test.cc"],
    deps = [
        ":io",
        "//tensorflow/core/platform",
        "//tensorflow/core/runtime",
    ],
)
