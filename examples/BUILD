exports_files(glob(["*.py"]))

filegroup(
    name = "programs",
    srcs = glob(["*.py"]),
    visibility = ["//tensorflow:__subpackages__"],
)
