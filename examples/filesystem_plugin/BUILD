load("//tensorflow:tensorflow.bzl", "tf_cc_plugin")

tf_cc_plugin(
    name = "memory_plugin.so",
    srcs = ["memory_plugin.cc"],
    visibility = ["//tensorflow:__subpackages__"],
)
