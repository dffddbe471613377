load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("//tensorflow:tensorflow.bzl", "GRPC_DATA", "GRPC_ENV", "NEEDS_GRPC", "tf_py_cluster_test")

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

cc_binary(
    name = "c_task",
    testonly = True,
    srcs = ["c_task.c"],
    deps = ["//tensorflow/c:c_api"],
)

tf_py_cluster_test(
    name = "mixed_test",
    srcs = ["mixed_test.py"],
    data = GRPC_DATA + [":c_task"],
    env = GRPC_ENV | {"C_TASK": "$(rootpath :c_task)"},
    target_compatible_with = NEEDS_GRPC,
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
