exports_files([
    "small_mlp.pb",
    "write_script.py",
])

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
