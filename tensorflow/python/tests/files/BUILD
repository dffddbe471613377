load("//tensorflow:tensorflow.bzl", "tf_cc_plugin", "tf_py_test")

# Changes the example plugin as a test asks.
tf_cc_plugin(
    name = "changed_plugin.so",
    testonly = True,
    srcs = ["changed_plugin.cc"],
    copts = ["-O0"],
    linkopts = ["-ldl"],
)

# It takes a tenth of the time that pytest needs to start, so it runs as a part of
# //tensorflow/python/tests:ops_test.
exports_files(
    ["plugin_test.py"],
    visibility = ["//tensorflow/python/tests:__pkg__"],
)

filegroup(
    name = "plugins",
    testonly = True,
    srcs = select({
        "@platforms//os:windows": [],
        "//conditions:default": [
            ":changed_plugin.so",
            "//examples/filesystem_plugin:memory_plugin.so",
        ],
    }),
    visibility = ["//tensorflow/python/tests:__pkg__"],
)

tf_py_test(
    name = "formats_test",
    size = "medium",
    srcs = ["formats_test.py"],
    wheel = False,
)

tf_py_test(
    name = "custom_device_test",
    srcs = ["custom_device_test.py"],
    data = [
        "//examples/custom_device:column_device.so",
        "//examples/filesystem_plugin:memory_plugin.so",
    ],
    tags = ["no_windows"],
    wheel = False,
)
