load("//tensorflow:tensorflow.bzl", "tf_cc_library", "tf_cc_test")

tf_cc_library(
    name = "image",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = ["-ftree-vectorize"],  # For the loops over rows.
    visibility = [
        "//tensorflow/core/kernels:__pkg__",
        "//tensorflow/core/runtime:__pkg__",
    ],
    deps = [
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
        "@codecs//:jpeg",
        "@codecs//:png",
    ],
)

tf_cc_test(
    name = "codecs_test",
    srcs = ["codecs_test.cc"],
    deps = [
        ":image",
        "@codecs//:zlib",
    ],
)
