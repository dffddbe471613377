load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_python//python:py_library.bzl", "py_library")
load("//tensorflow/tools/lib_package:headers.bzl", "copied_headers")
load("//tensorflow/tools/selective:selective.bzl", "bool_flag", "list_flag")

exports_files(["tensorflow.bzl"])

# --config=cuda sets this. It adds objects to the library, and changes no compiler option.
config_setting(
    name = "with_cuda",
    define_values = {"with_cuda": "true"},
    visibility = ["//tensorflow:__subpackages__"],
)

# --config=mobile sets this. It chooses other sources, and changes no compiler option either.
config_setting(
    name = "mobile",
    define_values = {"mobile": "true"},
    visibility = ["//tensorflow:__subpackages__"],
)

# Selective registration: docs/framework/mobile.md.
bool_flag(
    name = "enable_registration_v2",
    build_setting_default = False,
    visibility = ["//tensorflow:__subpackages__"],
)

list_flag(
    name = "selected_ops",
    build_setting_default = [],
    visibility = ["//tensorflow:__subpackages__"],
)

label_flag(
    name = "selected_graphs",
    build_setting_default = "//tensorflow/tools/selective:no_graphs",
    visibility = ["//tensorflow:__subpackages__"],
)

# The C headers where the wheel has them, which is tf.sysconfig.get_include().
copied_headers(
    name = "include",
    srcs = ["//tensorflow/c:all_header_files"],
)

# For plugins, which see nothing else of this tree.
cc_library(
    name = "installed_headers",
    hdrs = [":include"],
    includes = ["include"],
    visibility = ["//visibility:public"],
)

# The package `tensorflow`. These modules list the public API; python/ implements it.
py_library(
    name = "tensorflow_py",
    srcs = glob(
        ["**/*.py"],
        exclude = [
            "c/**",
            "core/**",
            "tools/**",
        ],
    ),
    data = [
        "py.typed",
        ":include",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//tensorflow/core:core_py",
        "//tensorflow/python",
    ],
)
