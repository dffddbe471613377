load("//tensorflow:tensorflow.bzl", "if_mobile", "tf_cc_library", "tf_cc_test")

CODECS = [
    "guard.cc",
    "jpeg.cc",
    "png.cc",
]

tf_cc_library(
    name = "image",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"] + CODECS,
    ) + if_mobile([], CODECS),
    hdrs = glob(["*.h"]),
    copts = ["-ftree-vectorize"],  # For the loops over rows.
    visibility = [
        "//tensorflow/core/kernels:__pkg__",
        "//tensorflow/core/runtime:__pkg__",
    ],
    deps = [
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
    ] + if_mobile(
        [],
        [
            "@codecs//:jpeg",
            "@codecs//:png",
        ],
    ),
)

tf_cc_test(
    name = "codecs_test",
    srcs = ["codecs_test.cc"],
    deps = [
        ":image",
        "@codecs//:zlib",
    ],
)
