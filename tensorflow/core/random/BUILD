load("@rules_cc//cc:cc_library.bzl", "cc_library")

# C++17 with nothing of the framework, as the CUDA compiler reads these too.
cc_library(
    name = "random",
    hdrs = glob(["*.h"]),
    visibility = ["//tensorflow/core:__subpackages__"],
)
