# buildifier: disable=canonical-repository
load("@@//:rules.bzl", "says_pass_test")

# buildifier: disable=canonical-repository
says_pass_test(
    name = "far",
    src = "@@//checks:shared",
)

# buildifier: disable=canonical-repository
says_pass_test(
    name = "internal",
    src = "@@//checks:shared",
    tags = ["no_oss"],
)
