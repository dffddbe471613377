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

tf_py_cluster_test(
    name = "data_service_test",
    srcs = ["data_service_test.py"],
    data = ["data_service_support.py"],
)

tf_py_cluster_test(
    name = "data_service_process_test",
    srcs = ["data_service_process_test.py"],
    data = ["data_service_support.py"],
)

tf_py_cluster_test(
    name = "data_service_protocol_test",
    srcs = ["data_service_protocol_test.py"],
    data = [
        "data_service_support.py",
        "//examples/filesystem_plugin:memory_plugin.so",
    ] + glob(["stored/work_dir_v1/**"]),
)
