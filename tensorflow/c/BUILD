load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@tfci//:defs.bzl", "project_version")
load("//tensorflow:tensorflow.bzl", "GRPC_DATA", "GRPC_ENV", "NEEDS_GRPC", "if_cuda", "tf_cc_library", "tf_cc_test")
load("//tensorflow/tools/lib_package:shared_library.bzl", "tf_shared_library")

HEADERS = glob(["tf_*.h"]) + [
    "c_api.h",
    "c_api_macros.h",
]

filegroup(
    name = "eager_header_files",
    srcs = [
        "eager/c_api.h",
        "eager/c_api_experimental.h",
    ],
    visibility = ["//tensorflow/tools/lib_package:__pkg__"],
)

filegroup(
    name = "filesystem_header_files",
    srcs = ["experimental/filesystem/filesystem_interface.h"],
    visibility = ["//tensorflow/tools/lib_package:__pkg__"],
)

filegroup(
    name = "header_files",
    srcs = HEADERS,
    visibility = ["//tensorflow/tools/lib_package:__pkg__"],
)

filegroup(
    name = "all_header_files",
    srcs = [
        ":eager_header_files",
        ":filesystem_header_files",
        ":header_files",
    ],
    visibility = ["//tensorflow:__pkg__"],
)

tf_cc_library(
    name = "headers",
    hdrs = [":all_header_files"],
    visibility = ["//tensorflow/c/internal:__pkg__"],
)

project_version(
    name = "version",
    out = "version.c",
    pyproject = "//tensorflow/tools/pip_package:pyproject.toml",
    template = "version.c.in",
)

tf_cc_library(
    name = "implementation",
    srcs = glob(
        [
            "*.cc",
            "eager/*.cc",
        ],
        exclude = ["*_test.cc"],
    ) + [":version"],
    hdrs = [
        "call_builder.h",
        "eager/custom_devices.h",
        "eager/objects.h",
        "graph_state.h",
        "objects.h",
        "plugin_file_system.h",
    ],
    copts = ["-Os"],  # None of this is hot.
    visibility = ["//tensorflow/c/internal:__pkg__"],
    deps = [
        ":headers",
        "//tensorflow/core:all_ops",
        "//tensorflow/core/cluster",
        "//tensorflow/core/distributed",
        "//tensorflow/core/exchange",
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
        "//tensorflow/core/protos",
        "//tensorflow/core/runtime",
    ],
    alwayslink = True,
)

# Declares libtensorflow.so.1.
tf_shared_library(
    name = "tensorflow",
    private_deps = ["//tensorflow/c/internal:implementation"],
    version_script = "version_script.lds",
    visibility = [
        "//tensorflow/python:__pkg__",
        "//tensorflow/tools:__subpackages__",
    ],
    deps = [":implementation"] + if_cuda(["//tensorflow/core/gpu"]),
)

# For a second link of the library, around an emulated GPU.
cc_library(
    name = "objects_for_tests",
    testonly = True,
    visibility = ["//tensorflow/tools/gpu:__pkg__"],
    deps = [
        ":implementation",
        "//tensorflow/c/internal:implementation",
    ],
)

exports_files(
    ["version_script.lds"],
    visibility = ["//tensorflow/tools/gpu:__pkg__"],
)

# The public API, through the shared library.
cc_library(
    name = "c_api",
    srcs = ["libtensorflow.so.1"],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

tf_cc_test(
    name = "c_api_test",
    srcs = ["c_api_test.cc"],
    data = [
        "tour/expected.txt",
        "//tensorflow/core/exchange:testdata",
    ],
    linkopts = ["-ldl"],
    deps = [
        ":c_api",
        ":tour",
    ],
)

tf_cc_test(
    name = "custom_device_test",
    srcs = [
        "custom_device_test.cc",
        "test_support.h",
    ],
    data = ["//examples/custom_device:column_device.so"],
    linkopts = ["-ldl"],
    deps = [":c_api"],
)

tf_cc_test(
    name = "c_api_cluster_test",
    srcs = [
        "c_api_cluster_test.cc",
        "test_support.h",
    ],
    data = GRPC_DATA,
    env = GRPC_ENV,
    linkopts = ["-ldl"],
    tags = [
        "cluster",
        "requires-net:loopback",
    ],
    target_compatible_with = NEEDS_GRPC,
    deps = [":c_api"],
)

# One program for this library and for TensorFlow's. Here c_api_test calls its main().
cc_library(
    name = "tour",
    testonly = True,
    srcs = glob([
        "tour/*.c",
        "tour/*.h",
    ]),
    copts = [
        "-O0",
        "-std=c99",
        "-Wall",
        "-Wpedantic",
        "-Werror",
    ],
    linkstatic = True,
    local_defines = ["main=Tour"],
    deps = [":c_api"],
)
