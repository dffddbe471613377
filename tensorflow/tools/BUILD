exports_files(["licenses.bzl"])
