"""A C library to add to the tiny workspace."""

SETTINGS = {"TFCI_LIB_TARGET": "//demo:archive", "TFCI_LIB_TEST_PROGRAM": "demo/check.c"}
FILES = {
    "BUILD": """
load("@tfci//:defs.bzl", "archive", "project_version")
cc_binary(
    name = "libdemo.so.1",
    srcs = ["demo.cc", "demo.h"],
    linkopts = ["-Wl,-soname,libdemo.so.1", "-Wl,--version-script,$(location demo.lds)"],
    linkshared = True,
    deps = ["demo.lds"],
)
project_version(name = "pc", out = "demo.pc", pyproject = "pyproject.toml", template = "demo.pc.in")
archive(
    name = "archive",
    out = "libdemo.tar.gz",
    files = {
        "demo.h": "include/demo/",
        ":libdemo.so.1": "lib/",
        ":pc": "lib/pkgconfig/",
        "LICENSE": "LICENSE",
    },
    symlinks = {"lib/libdemo.so": "libdemo.so.1"},
)
""",
    "LICENSE": "Use it freely.\n",
    "pyproject.toml": '[project]\nname = "demo"\nversion = "1.2"\n',
    "demo.h": "int demo_add(int a, int b);\n",
    "demo.cc": """
int other_count = 1;
int other_sum(int a, int b) { return a + b; }
extern "C" int demo_add(int a, int b) { return other_sum(a, b); }
""",
    "demo.lds": "VERS_1 { global: demo_*; local: *; };\n",
    "demo.pc.in": """prefix=/usr/local
Name: demo
Description: Adds.
Version: {version}
Cflags: -I${prefix}/include
Libs: -L${prefix}/lib -ldemo
""",
    "check.c": "#include <demo/demo.h>\nint main(void) { return demo_add(2, 3) != 5; }\n",
}
