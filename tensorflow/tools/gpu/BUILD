load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("//tensorflow:tensorflow.bzl", "tf_py_test")

TESTS = ["conftest.py"] + glob(["*_test.py"])

SUPPORT = [
    "gpu_support.py",
    "//examples:programs",
]

tf_py_test(
    name = "gpu_test",
    size = "medium",
    srcs = TESTS,
    data = SUPPORT,
    tags = ["gpu"],
)

# The same tests with no GPU: the library is linked once more, around an emulation.
tf_py_test(
    name = "emulated_gpu_test",
    size = "medium",
    srcs = TESTS,
    data = SUPPORT + [":emulation"],
    env = {"TF_GPU_EMULATION": "$(rootpaths :emulation)"},
    wheel = False,
)

filegroup(
    name = "emulation",
    testonly = True,
    srcs = [
        "libtensorflow.so.1",
        "//tensorflow/core/gpu/emulation:vendor_libraries",
    ],
)

cc_binary(
    name = "libtensorflow.so.1",
    testonly = True,
    linkopts = [
        "-Wl,-soname,libtensorflow.so.1",
        "-Wl,--version-script,$(location //tensorflow/c:version_script.lds)",
    ],
    linkshared = True,
    deps = [
        "//tensorflow/c:objects_for_tests",
        "//tensorflow/c:version_script.lds",
        "//tensorflow/core/gpu:emulated",
    ],
)

# For a machine with a GPU and no Bazel.
filegroup(
    name = "scripts",
    srcs = [
        "benchmark.py",
        "check_wheel.py",
    ],
)
