load("//tensorflow:tensorflow.bzl", "tf_cc_library")

tf_cc_library(
    name = "framework",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = ["-ftree-vectorize"],  # For the conversions.
    visibility = [
        "//tensorflow/c:__subpackages__",
        "//tensorflow/core:__subpackages__",
    ],
    deps = [
        "//tensorflow/core/platform",
        "//tensorflow/core/random",
    ],
    alwayslink = True,  # A selective build removes registry.cc's marker only from such a library.
)

# For type checkers.
filegroup(
    name = "stubs",
    srcs = ["__init__.pyi"],
)
