load("//tensorflow:tensorflow.bzl", "tf_cc_library")

tf_cc_library(
    name = "gradients",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["*_test.cc"],
    ),
    visibility = ["//tensorflow/core:__pkg__"],
    deps = ["//tensorflow/core/framework"],
    alwayslink = True,  # Only the registry reaches these.
)
