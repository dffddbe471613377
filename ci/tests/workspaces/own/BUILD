load(":rules.bzl", "own_wheel", "python_flag")

python_flag(
    name = "python",
    build_setting_default = "3.0",
)

genrule(
    name = "built_by",
    outs = ["own/built_by.py"],
    cmd = "python3 -c 'import sys; print(\"MINOR =\", sys.version_info.minor)' >$@",
)

own_wheel(
    name = "wheel",
    srcs = [
        "own/__init__.py",
        ":built_by",
    ],
    packer = "pack.py",
)
