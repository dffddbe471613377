"""The first real error of a log. The logs have the shapes that the tools print."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfci.base.diagnostics import demangle, first_error

ROOT = "/work/a project"
LD = "/cc/bin/../x86_64-conda-linux-gnu/bin/ld"

SETUPTOOLS = """\
/tmp/tmpk3_x9a/flagcheck.c:1:10: fatal error: omp.h: No such file or directory
compilation terminated.
checks/avx.c:2:1: error: unknown type name '__m512'
building 'pkg._core' extension
gcc -O3 -Werror=format -c src/core.c -o build/temp/core.o
src/core.c: In function 'add':
src/core.c:3:9: warning: unused variable 'error' [-Wunused-variable]
src/core.c:7:12: error: 'b' undeclared (first use in this function)
    7 |   return a + b;
      |              ^
src/core.c:7:12: note: each undeclared identifier is reported only once
src/core.c:9:1: error: expected declaration or statement at end of input
error: command '/usr/bin/gcc' failed with exit code 1
"""
NINJA = """\
[1/3] Compiling C++ object a.o
FAILED: [code=1] b.o
c++ -o b.o -c ../src/b.cpp
\x1b[01m\x1b[K../src/b.cpp:12:5:\x1b[m\x1b[K \x1b[01;31m\x1b[Kerror: \x1b[m\x1b[Kexpected ';'\r
ninja: build stopped: subcommand failed.
"""
TEMPLATE = f"""\
In file included from /cc/include/c++/algorithm:60,
                 from {ROOT}/src/sort.cc:1:
/cc/include/c++/bits/stl_algo.h:4861:18:   required from 'void std::sort(_RAIter, _RAIter)'
{ROOT}/src/sort.cc:8:12:   required from here
/cc/include/c++/bits/predefined_ops.h:45:23: error: no match for 'operator<'
make[2]: *** [CMakeFiles/x.dir/build.make:76: sort.cc.o] Error 1
"""
AUTOCONF = f"""\
conftest.c:11:10: fatal error: ac_nonexistent.h: No such file or directory
{LD}: /tmp/ccX1.o: in function `main':
conftest.c:(.text+0xa): undefined reference to `shl_load'
{LD}: /tmp/tmpq1w2e3/probe.o: in function `main':
probe.c:(.text+0xa): undefined reference to `kqueue'
collect2: error: ld returned 1 exit status
"""


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (SETUPTOOLS, "src/core.c:7: 'b' undeclared (first use in this function)"),
        (NINJA, "src/b.cpp:12: expected ';'"),
        (TEMPLATE, "src/sort.cc:8: no match for 'operator<' (in predefined_ops.h:45)"),
        (f"{AUTOCONF}lib.c:4:2: error: #error no", "lib.c:4: #error no"),
        (
            f"{LD}: b.o: in function `f()':\n"
            "./src/b.cc:3: multiple definition of `_Z1fv'; a.o:./src/a.cc:1: first defined here",
            "src/b.cc:3: multiple definition of `f()'; a.o:./src/a.cc:1: first defined here",
        ),
        (
            f"{LD}: {ROOT}/m.cc:4:(.text+0x9): undefined reference to `_ZN2ns4stepEi'",
            "m.cc:4: undefined reference to `ns::step(int)'",
        ),
        (
            "bazel-out/k8/bin/_objs/m.o:m.cc:function main: error: undefined reference to 'g()'",
            "m.cc: undefined reference to 'g()'",
        ),
        ("m.c:(.text+0x5): undefined reference to `g'", "m.c: undefined reference to `g'"),
        (
            f"{LD}: warning: libx.so, needed by y, not found\n"
            f"{LD}: cannot find -lyaml: No such file or directory\n"
            "collect2: error: ld returned 1 exit status",
            "cannot find -lyaml: No such file or directory",
        ),
        (
            "ld.lld: error: undefined symbol: g()\n>>> referenced by m.cc:2 (src/m.cc:2)",
            "m.cc:2: undefined symbol: g()",
        ),
        (
            "x86_64-conda-linux-gnu-gcc: error: unrecognized command-line option '-Wfoo'",
            "unrecognized command-line option '-Wfoo'",
        ),
        (
            "warning: pkg/a.pyx:1:0: old syntax\nError compiling Cython file:\n"
            "pkg/a.pyx:2:11: undeclared name not builtin: nope",
            "pkg/a.pyx:2: undeclared name not builtin: nope",
        ),
        ('k.cu(9): error: identifier "z" is undefined', 'k.cu:9: identifier "z" is undefined'),
        (
            '../meson.build:4:6: ERROR: Dependency "yaml" not found',
            'meson.build:4: Dependency "yaml" not found',
        ),
        (
            "CMake Error at CMakeLists.txt:3 (message):\n  Could NOT find\n  ZLIB\n\n-- Incomplete",
            "CMakeLists.txt:3: Could NOT find ZLIB",
        ),
    ],
)
def test_the_first_real_error_is_named_as_the_project_names_it(log, expected):
    assert str(first_error(log, root=ROOT)) == expected


@pytest.mark.parametrize(
    "log",
    [
        AUTOCONF,
        "a.c:1:1: warning: error: is not one\ncc1: all warnings being treated as errors",
        "make: *** [Makefile:2: all] Error 2\nclang: error: linker command failed with exit code 1",
        "could not build: see above",
    ],
)
def test_probes_warnings_and_consequences_are_no_errors(log):
    assert first_error(log) is None


def test_the_excerpt_ends_with_the_quoted_source():
    assert first_error(SETUPTOOLS).excerpt.splitlines()[1:] == [
        "    7 |   return a + b;",
        "      |              ^",
    ]


def test_a_file_is_found_from_the_folder_in_which_the_compiler_ran():
    found = first_error("x.c:1:1: error: no", root=ROOT, cwd=f"{ROOT}/vendor/x")
    assert (found.file, found.line) == ("vendor/x/x.c", 1)


def test_only_real_symbols_are_demangled():
    assert demangle("_Z3addii, _Zebra and my_Z1fv") == "add(int, int), _Zebra and my_Z1fv"


@given(st.text(), st.text())
def test_other_text_neither_hides_an_error_nor_breaks_the_reader(before, after):
    assert first_error(f"{before}\n\nsrc/a.c:5:1: error: boom\n{after}") is not None
