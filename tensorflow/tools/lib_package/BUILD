load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@tfci//:defs.bzl", "archive", "project_version")
load("//tensorflow/tools:licenses.bzl", "runtime_licenses")

exports_files(["exported_on_macos.lds"])

project_version(
    name = "pkg_config",
    out = "tensorflow.pc",
    pyproject = "//tensorflow/tools/pip_package:pyproject.toml",
    template = "tensorflow.pc.in",
)

FILES = {
    ":pkg_config": "lib/pkgconfig/",
    "//tensorflow/c:eager_header_files": "include/tensorflow/c/eager/",
    "//tensorflow/c:filesystem_header_files": "include/tensorflow/c/experimental/filesystem/",
    "//tensorflow/c:header_files": "include/tensorflow/c/",
}

config_setting(
    name = "with_grpc",
    constraint_values = [
        "@platforms//cpu:x86_64",
        "@platforms//os:linux",
    ],
)

# Bazel takes this for the closer match, as it has all the conditions of the other.
config_setting(
    name = "mobile_on_x86",
    constraint_values = [
        "@platforms//cpu:x86_64",
        "@platforms//os:linux",
    ],
    define_values = {"mobile": "true"},
)

archive(
    name = "libtensorflow",
    out = "libtensorflow.tar.gz",
    files = select({
        "@platforms//os:macos": FILES | {"//tensorflow/c:libtensorflow.so.1": "lib/libtensorflow.1.dylib"},
        "@platforms//os:windows": FILES | {
            "//tensorflow/c:tensorflow": "lib/",
            "@codecs//:dll_files": "lib/",
            "@openblas//:dll_file": "lib/",
            "@tfci_cc_windows_x86//:license": "licenses/mingw-w64/",
        },
        "//conditions:default": FILES | {"//tensorflow/c:libtensorflow.so.1": "lib/"},
    }) | select({
        ":mobile_on_x86": {},
        ":with_grpc": {"//tensorflow/core/distributed/grpc:libtensorflow_grpc.so.1": "lib/"},
        "//conditions:default": {},
    }) | runtime_licenses("licenses/"),
    symlinks = select({
        "@platforms//os:macos": {
            "lib/libtensorflow.dylib": "libtensorflow.1.dylib",
            "lib/libtensorflow.so.1": "libtensorflow.1.dylib",  # Its install name.
        },
        "@platforms//os:windows": {},
        "//conditions:default": {"lib/libtensorflow.so": "libtensorflow.so.1"},
    }) | select({
        ":mobile_on_x86": {},
        ":with_grpc": {"lib/libtensorflow_grpc.so": "libtensorflow_grpc.so.1"},
        "//conditions:default": {},
    }),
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
