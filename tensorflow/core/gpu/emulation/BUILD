# An emulation of a GPU, for tests only. cuda_runtime.h says what it can show.

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//tensorflow:tensorflow.bzl", "tf_cc_library")

package(default_testonly = True)

LINUX_X86 = [
    "@platforms//cpu:x86_64",
    "@platforms//os:linux",
]

VENDOR_LIBRARIES = {
    "libcublas.so.13": "cublas.cc",
    "libcudnn.so.9": "cudnn.cc",
}

cc_library(
    name = "runtime_header",
    hdrs = [
        "cuda_fp16.h",
        "cuda_runtime.h",
    ],
    includes = ["."],
    target_compatible_with = LINUX_X86,
    visibility = ["//tensorflow/core/gpu:__pkg__"],
)

tf_cc_library(
    name = "emulation",
    srcs = [
        "blocks.cc",
        "driver.cc",
        "memory.cc",
        "//tensorflow/core/gpu/cuda:sources",
    ],
    copts = [
        "-xc++",
        "-O1",
        "-Wno-unknown-pragmas",
        # A GPU faults on a misaligned load. AddressSanitizer cannot follow the fibers.
        "-fno-sanitize=address",
        "-fsanitize=alignment,bounds",
        "-fsanitize-undefined-trap-on-error",
    ],
    visibility = ["//tensorflow/core/gpu:__pkg__"],
    deps = [
        ":runtime_header",
        "//tensorflow/core/gpu/cuda:device_headers",
        "//tensorflow/core/gpu/cuda:interface",
    ],
    alwayslink = True,
)

[cc_binary(
    name = name,
    srcs = [source],
    linkopts = ["-Wl,-soname," + name],
    linkshared = True,
    deps = [
        ":runtime_header",
        "//tensorflow/core/gpu:vendor_api",
    ],
) for name, source in VENDOR_LIBRARIES.items()]

filegroup(
    name = "vendor_libraries",
    srcs = VENDOR_LIBRARIES.keys(),
    visibility = [
        "//tensorflow/core/gpu:__pkg__",
        "//tensorflow/tools/gpu:__pkg__",
    ],
)

exports_files(
    ["driver_test.cc"],
    visibility = ["//tensorflow/core/gpu:__pkg__"],
)
