load("@tfci//:defs.bzl", "archive", "project_version")
load("//tensorflow/tools:licenses.bzl", "RUNTIME_LICENSES")

project_version(
    name = "pkg_config",
    out = "tensorflow.pc",
    pyproject = "//tensorflow/tools/pip_package:pyproject.toml",
    template = "tensorflow.pc.in",
)

archive(
    name = "libtensorflow",
    out = "libtensorflow.tar.gz",
    files = {
        ":pkg_config": "lib/pkgconfig/",
        "//tensorflow/c:header_files": "include/tensorflow/c/",
        "//tensorflow/c:libtensorflow.so.1": "lib/",
    } | {
        label: name if name == "LICENSE" else "licenses/" + name
        for label, name in RUNTIME_LICENSES.items()
    },
    symlinks = {"lib/libtensorflow.so": "libtensorflow.so.1"},
    visibility = ["//visibility:public"],
)

# The pipeline compiles this against the unpacked archive. Here it only has to keep building.
cc_binary(
    name = "smoke_test",
    srcs = ["smoke_test.c"],
    copts = [
        "-std=c99",
        "-Wall",
        "-Wpedantic",
        "-Werror",
    ],
    deps = ["//tensorflow/c:c_api"],
)
