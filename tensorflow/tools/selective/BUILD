load("@rules_cc//cc:cc_binary.bzl", "cc_binary")

exports_files(["small_mlp.pb"])

filegroup(
    name = "tool",
    srcs = ["select_sections.py"],
    visibility = ["//tensorflow:__subpackages__"],
)

filegroup(
    name = "no_graphs",
    visibility = ["//tensorflow:__pkg__"],
)

cc_binary(
    name = "run_graph",
    srcs = ["run_graph.c"],
    copts = [
        "-std=c99",
        "-Wall",
        "-Werror",
    ],
    deps = ["//tensorflow/c:c_api"],
)
