load("@tfci//:defs.bzl", "python_wheel")
load("//tensorflow:tensorflow.bzl", "if_cuda")
load("//tensorflow/tools:licenses.bzl", "CUDA_LICENSES", "RUNTIME_LICENSES")

exports_files(["pyproject.toml"])

python_wheel(
    name = "wheel",
    data = ["README.md"],
    license_files = RUNTIME_LICENSES | {"@pybind11//:license": "pybind11/LICENSE"} | if_cuda(CUDA_LICENSES, {}),
    overlay = if_cuda("cuda.toml", None),
    pyproject = "pyproject.toml",
    visibility = ["//visibility:public"],
    deps = ["//tensorflow:tensorflow_py"],
)
