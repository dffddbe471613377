load("//tensorflow:tensorflow.bzl", "tf_cc_library", "tf_cc_test")

tf_cc_library(
    name = "loops",
    srcs = glob(["*loops.cc"]),
    hdrs = glob(["*loops.h"]),
    copts = ["-ftree-vectorize"],  # For the integer loops.
    # Highway has these include themselves.
    textual_hdrs = glob([
        "*-inl.h",
        "*_loops.cc",
    ]),
    deps = [
        "//tensorflow/core/framework",
        "//third_party/highway",
    ],
)

tf_cc_library(
    name = "kernels",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "*-inl.h",
            "*_test.cc",
            "*loops.cc",
            "*loops.h",
        ],
    ),
    copts = ["-ftree-vectorize"],  # For the casts and other plain loops.
    visibility = ["//tensorflow/core:__pkg__"],
    deps = [
        ":loops",
        "//tensorflow/core/framework",
        "//tensorflow/core/image",
        "//tensorflow/core/platform",
        "//third_party/openblas",
    ],
    alwayslink = True,  # Only the registry reaches these.
)

tf_cc_test(
    name = "loops_test",
    srcs = glob(["*loops_test.cc"]),
    deps = [
        ":loops",
        "//third_party/highway",
    ],
)
