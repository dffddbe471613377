load("@tfci//:defs.bzl", "pytest_test")

[
    sh_test(
        name = name,
        size = size,
        srcs = ["check.sh"],
        args = [name],
        data = data,
        tags = tags,
    )
    for name, size, tags, data in [
        (
            "alpha",
            "small",
            ["quick"],
            ["//lib:generated"],
        ),
        (
            "beta",
            "medium",
            [],
            ["//lib:beta.txt"],
        ),
        ("large", "large", [], []),
        (
            "internal",
            "small",
            [
                "no_oss",
                "quick",
            ],
            [],
        ),
        (
            "not_on_310",
            "small",
            ["no_oss_py310"],
            [],
        ),
        (
            "not_on_311",
            "small",
            ["no_oss_py311"],
            [],
        ),
        (
            "by_hand",
            "small",
            ["manual"],
            [],
        ),
        (
            "café",
            "small",
            ["no_oss"],
            [],
        ),
        ("unwanted", "small", [], []),
    ]
]

pytest_test(
    name = "python",
    size = "small",
    srcs = ["python_test.py"],
)

pytest_test(
    name = "device",
    size = "small",
    srcs = ["device_test.py"],
    data = glob(["*.txt"]),
    tags = ["gpu"],
    wheel = False,
)
