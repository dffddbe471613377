load("//tensorflow:tensorflow.bzl", "tf_py_cluster_test")

tf_py_cluster_test(
    name = "rpc_test",
    srcs = ["rpc_test.py"],
)

tf_py_cluster_test(
    name = "execution_test",
    srcs = ["execution_test.py"],
)

tf_py_cluster_test(
    name = "processes_test",
    srcs = ["processes_test.py"],
    data = ["//examples:programs"],
)
