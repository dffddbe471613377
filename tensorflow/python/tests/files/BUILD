load("//tensorflow:tensorflow.bzl", "tf_cc_plugin", "tf_py_test")

# Changes the example plugin as a test asks.
tf_cc_plugin(
    name = "changed_plugin.so",
    testonly = True,
    srcs = ["changed_plugin.cc"],
    copts = ["-O0"],
    linkopts = ["-ldl"],
)

tf_py_test(
    name = "plugin_test",
    srcs = ["plugin_test.py"],
    data = [
        ":changed_plugin.so",
        "//examples/filesystem_plugin:memory_plugin.so",
    ],
    tags = ["no_windows"],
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
