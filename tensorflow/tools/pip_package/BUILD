load("@tfci//:defs.bzl", "python_wheel")
load("//tensorflow/tools:licenses.bzl", "RUNTIME_LICENSES")

exports_files(["pyproject.toml"])

python_wheel(
    name = "wheel",
    data = ["README.md"],
    license_files = RUNTIME_LICENSES | {"@pybind11//:license": "pybind11/LICENSE"},
    pyproject = "pyproject.toml",
    visibility = ["//visibility:public"],
    deps = ["//tensorflow:tensorflow_py"],
)
