load("//tensorflow:tensorflow.bzl", "tf_cc_library", "tf_cc_test")

tf_cc_library(
    name = "platform",
    srcs = [
        "cpu_count.cc",
        "crc32c.cc",
        "error.cc",
        "file_patterns.cc",
        "file_system.cc",
        "local_file_system.cc",
        "long_work.cc",
        "subnormals.cc",
        "threads.cc",
    ] + select({
        "@platforms//os:windows": [
            "os_files_windows.cc",
            "os_windows.cc",
        ],
        "//conditions:default": [
            "os_files_posix.cc",
            "os_posix.cc",
        ],
    }),
    hdrs = [
        "cpu_count.h",
        "crc32c.h",
        "error.h",
        "file_system.h",
        "function_ref.h",
        "long_work.h",
        "os.h",
        "os_files.h",
        "threads.h",
    ],
    linkopts = select({
        "@platforms//os:linux": ["-ldl"],
        "//conditions:default": [],
    }),
    visibility = [
        "//tensorflow/c:__subpackages__",
        "//tensorflow/core:__subpackages__",
    ],
)

tf_cc_test(
    name = "platform_test",
    srcs = ["platform_test.cc"],
    env = {"TF_NUM_INTRAOP_THREADS": "4"},
    deps = [":platform"],
)
