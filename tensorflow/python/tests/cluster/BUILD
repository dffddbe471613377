load("//tensorflow:tensorflow.bzl", "tf_py_cluster_test")

tf_py_cluster_test(
    name = "rpc_test",
    srcs = ["rpc_test.py"],
)
