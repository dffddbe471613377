load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@tfci//:defs.bzl", "cuda_library")
load("//tensorflow:tensorflow.bzl", "NEEDS_CUDA")

package(default_visibility = ["//tensorflow/core/gpu:__subpackages__"])

# Plain C++, and nothing of the framework: a change there compiles no kernel again.
cc_library(
    name = "interface",
    hdrs = glob(["*.h"]),
    deps = ["//tensorflow/core/random"],
)

cc_library(
    name = "device_headers",
    textual_hdrs = glob(["*.cuh"]),
    deps = [":interface"],
)

filegroup(
    name = "sources",
    srcs = glob(["*.cu"]),
)

cuda_library(
    name = "cuda",
    srcs = [":sources"],
    target_compatible_with = NEEDS_CUDA,
    deps = [":device_headers"],
    alwayslink = True,
)
