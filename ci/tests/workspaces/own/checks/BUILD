load("//:rules.bzl", "says_pass_test")

genrule(
    name = "copy",
    srcs = ["first.txt"],
    outs = ["copy.txt"],
    cmd = "cp $< $@",
)

filegroup(
    name = "shared",
    srcs = ["second.txt"],
    visibility = ["//visibility:public"],
)

says_pass_test(
    name = "café",
    src = ":copy",
)

says_pass_test(
    name = "internal",
    src = "first.txt",
    tags = ["no_oss"],
)

says_pass_test(
    name = "on_windows",
    src = "first.txt",
    target_compatible_with = ["@platforms//os:windows"],
)
