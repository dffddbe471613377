exports_files(["write_script.py"])

filegroup(
    name = "no_graphs",
    visibility = ["//tensorflow:__pkg__"],
)
