load("//tensorflow:tensorflow.bzl", "tf_cc_plugin")

tf_cc_plugin(
    name = "column_device.so",
    srcs = ["column_device.cc"],
    visibility = ["//tensorflow:__subpackages__"],
)
