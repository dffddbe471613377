cc_binary(
    name = "libwho.so",
    srcs = ["lib/who.c"],
    linkshared = True,
)

genrule(
    name = "wheel",
    srcs = [
        "lib/who.py",
        ":libwho.so",
    ],
    outs = ["who-1.0-py3-none-linux_x86_64.whl"],
    cmd = "python3 $(location lib/pack.py) $@ $(SRCS)",
    tools = ["lib/pack.py"],
)

cc_test(
    name = "who_test",
    size = "small",
    srcs = [
        "lib/who.c",
        "tests/who_test.c",
    ],
)
