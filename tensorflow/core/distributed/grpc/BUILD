load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("//tensorflow:tensorflow.bzl", "NEEDS_GRPC", "tf_cc_library")

tf_cc_library(
    name = "interface",
    hdrs = ["interface.h"],
    visibility = ["//tensorflow/core/distributed:__pkg__"],
)

tf_cc_library(
    name = "grpc",
    srcs = [
        "client.cc",
        "common.cc",
        "common.h",
        "server.cc",
    ],
    target_compatible_with = NEEDS_GRPC,
    deps = [
        ":interface",
        "@grpc",
    ],
    alwayslink = True,
)

cc_binary(
    name = "libtensorflow_grpc.so.1",
    linkopts = [
        "-Wl,-soname,libtensorflow_grpc.so.1",
        "-Wl,--version-script,$(location version_script.lds)",
        "-Wl,-z,nodelete",  # Its threads outlive a dlclose().
    ],
    linkshared = True,
    target_compatible_with = NEEDS_GRPC,
    visibility = ["//tensorflow:__subpackages__"],
    deps = [
        "version_script.lds",
        ":grpc",
    ],
)
