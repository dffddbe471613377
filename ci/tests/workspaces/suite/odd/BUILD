cc_test(
    name = "gtest",
    size = "small",
    srcs = ["gtest.cc"],
    deps = ["@gtest//:gtest_main"],
)

py_test(
    name = "forgot_main",
    size = "small",
    srcs = ["forgot_main.py"],
)

sh_test(
    name = "flaky",
    size = "small",
    srcs = ["flaky.sh"],
    flaky = True,
    tags = ["local"],
)

sh_test(
    name = "<script>",
    size = "small",
    srcs = ["hostile.sh"],
)

sh_test(
    name = "lies",
    size = "small",
    srcs = ["hostile.sh"],
    args = ["0"],
)

sh_test(
    name = "loud",
    srcs = ["loud.sh"],
)

sh_test(
    name = "elsewhere",
    size = "small",
    srcs = ["hostile.sh"],
    target_compatible_with = ["@platforms//os:windows"],
)
