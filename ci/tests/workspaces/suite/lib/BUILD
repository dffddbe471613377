package(default_visibility = ["//visibility:public"])

exports_files(["beta.txt"])

genrule(
    name = "generated",
    srcs = ["alpha.in"],
    outs = ["alpha.txt"],
    cmd = "! grep -q unbuildable $< && cp $< $@",
)

sh_binary(
    name = "tool",
    srcs = ["tool.sh"],
)
