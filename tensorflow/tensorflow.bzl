"""Macros for the framework's libraries and tests."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("@tfci//:defs.bzl", "pytest_test")

_COPTS = [
    "-Wall",
    "-Wextra",
    "-Wno-missing-field-initializers",
    "-fvisibility=hidden",
    # Otherwise results would differ between CPUs with and without fused multiply-add.
    "-ffp-contract=off",
    "-fno-math-errno",
]

def if_cuda(value, otherwise = []):
    """Selects `value` under --config=cuda."""
    return select({"//tensorflow:with_cuda": value, "//conditions:default": otherwise})

def if_mobile(value, otherwise = []):
    """Selects `value` under --config=mobile."""
    return select({"//tensorflow:mobile": value, "//conditions:default": otherwise})

# For `target_compatible_with`: other builds skip the target, and so fetch nothing of CUDA.
NEEDS_CUDA = if_cuda([], ["@platforms//:incompatible"])

# The same for what needs gRPC, which the lock has for x86-64 Linux alone.
NEEDS_GRPC = [
    "@platforms//cpu:x86_64",
    "@platforms//os:linux",
]

# For tests of clusters from C: the two libraries that a program has on the loader's path.
_TRANSPORT = "//tensorflow/core/distributed/grpc:libtensorflow_grpc.so.1"
GRPC_DATA = [_TRANSPORT, "@grpc//:lib/libgrpc.so", "@grpc//:libraries"]
GRPC_ENV = {
    "GRPC_LIBRARY": "$(rootpath @grpc//:lib/libgrpc.so)",
    "TRANSPORT_LIBRARY": "$(rootpath {})".format(_TRANSPORT),
}

def tf_cc_library(name, copts = [], **kwargs):
    """A cc_library with the framework's compiler options, which is always linked statically."""
    cc_library(name = name, copts = _COPTS + copts, linkstatic = True, **kwargs)

def tf_cc_plugin(name, copts = [], linkopts = [], **kwargs):
    """A shared library for the framework to load, built against the installed headers.

    It links to nothing of the framework: the library that loads it provides the C API.
    """
    cc_binary(
        name = name,
        copts = ["-fvisibility=hidden"] + copts,
        linkopts = linkopts + select({
            "@platforms//os:macos": ["-Wl,-undefined,dynamic_lookup"],
            "//conditions:default": ["-Wl,--exclude-libs,ALL"],
        }),
        linkshared = True,
        target_compatible_with = select({
            "@platforms//os:windows": ["@platforms//:incompatible"],
            "//conditions:default": [],
        }),
        deps = ["//tensorflow:installed_headers"],
        **kwargs
    )

def tf_cc_test(name, deps = [], copts = [], size = "small", **kwargs):
    """A GoogleTest binary; it brings its own main()."""
    cc_test(
        name = name,
        size = size,
        # Optimizing test bodies takes far longer than running them.
        copts = _COPTS + ["-O0"] + copts,
        linkstatic = True,
        deps = deps + ["@gtest//:gtest_main"],
        **kwargs
    )

def tf_cuda_cc_test(name, tags = [], **kwargs):
    """A tf_cc_test that needs a GPU. Its tag `gpu` keeps it out of the CPU suites."""
    tf_cc_test(name = name, tags = tags + ["gpu"], **kwargs)

def tf_py_test(name, deps = [], size = "small", **kwargs):
    """A pytest suite that imports tensorflow: NAME from this tree, NAME.wheel from the wheel."""
    pytest_test(name = name, size = size, deps = deps + ["//tensorflow:tensorflow_py"], **kwargs)

def tf_py_cluster_test(name, srcs, data = [], tags = [], size = "medium", **kwargs):
    """A tf_py_test in python/tests/cluster, which starts servers on the loopback interface.

    `--test_tag_filters=cluster` selects these. They need no network beyond that interface, and
    their processes are stopped and frozen with POSIX signals.
    """
    tf_py_test(
        name = name,
        size = size,
        srcs = srcs + ["conftest.py"],
        data = data + ["cluster_support.py"],
        tags = tags + ["cluster", "no_aarch64", "no_pip", "no_windows", "requires-net:loopback"],
        **kwargs
    )
