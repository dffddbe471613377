load("@tfci//:defs.bzl", "python_wheel")
load("//tensorflow:tensorflow.bzl", "if_cuda")
load("//tensorflow/tools:licenses.bzl", "runtime_licenses")

exports_files(["pyproject.toml"])

python_wheel(
    name = "wheel",
    data = ["README.md"],
    license_files = runtime_licenses() | {"@pybind11//:license": "pybind11/LICENSE"},
    overlay = if_cuda("cuda.toml", None),
    pyproject = "pyproject.toml",
    visibility = ["//visibility:public"],
    deps = ["//tensorflow:tensorflow_py"],
)
