load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//tensorflow:tensorflow.bzl", "NEEDS_CUDA", "tf_cc_library", "tf_cc_test", "tf_cuda_cc_test")

# The backend and the ops. They need no file of CUDA, so the emulation shares their objects.
tf_cc_library(
    name = "host_code",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "*_test.cc",
            "pool_allocator.h",
            "vendor_api_check.cc",
        ],
    ),
    hdrs = ["pool_allocator.h"],
    target_compatible_with = ["@platforms//os:linux"],
    deps = [
        "//tensorflow/core/framework",
        "//tensorflow/core/gpu/cuda:interface",
        "//tensorflow/core/platform",
    ],
    alwayslink = True,  # Only the registry reaches these.
)

cc_library(
    name = "vendor_api",
    hdrs = [
        "cublas_api.h",
        "cudnn_api.h",
    ],
    visibility = ["//tensorflow/core/gpu/emulation:__pkg__"],
)

# A test of the toolkit compiles this, against headers that no build needs.
filegroup(
    name = "vendor_api_check",
    srcs = ["vendor_api_check.cc"],
)

cc_library(
    name = "gpu",
    target_compatible_with = NEEDS_CUDA,
    visibility = ["//tensorflow/c:__pkg__"],
    deps = [
        ":host_code",
        "//tensorflow/core/gpu/cuda",
    ],
)

cc_library(
    name = "emulated",
    testonly = True,
    visibility = ["//tensorflow/tools/gpu:__pkg__"],
    deps = [
        ":host_code",
        "//tensorflow/core/gpu/emulation",
    ],
)

TEST_DEPS = [
    ":host_code",
    "//tensorflow/core:all_ops",
    "//tensorflow/core/framework",
    "//tensorflow/core/platform",
]

tf_cuda_cc_test(
    name = "gpu_test",
    srcs = ["gpu_test.cc"],
    deps = TEST_DEPS + [":gpu"],
)

tf_cc_test(
    name = "emulated_gpu_test",
    srcs = [
        "gpu_test.cc",
        "//tensorflow/core/gpu/emulation:driver_test.cc",
        "//tensorflow/core/gpu/emulation:vendor_libraries",
    ],
    deps = TEST_DEPS + [
        ":emulated",
        "//tensorflow/core/gpu/emulation:runtime_header",
    ],
)
