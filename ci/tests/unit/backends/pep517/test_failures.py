"""Telling an extension that was silently left out from a probe that failed on purpose."""

import pytest

from tfci.backends.pep517.failures import Compilation, Evidence

TREE = "/b/project"
MODULE = "PyMODINIT_FUNC PyInit__core(void) { return 0; }"
PURE = ["pkg/__init__.py"]
OTHER = [*PURE, "pkg/_other.abi3.so"]


def call(line, text="", *, failed=True, stderr="", cwd=TREE):
    return Compilation(failed=failed, cwd=cwd, arguments=line.split(), text=text, stderr=stderr)


def evidence(*compilations, log=""):
    return Evidence(compilations=compilations, log=log, tree=TREE, project=TREE)


@pytest.mark.parametrize(
    ("found", "name"),
    [
        (evidence(call("-c core.c -o core.o", MODULE)), "_core"),
        (evidence(call("-c core.cc -o core.o", "PYBIND11_MODULE(_core, m) {}")), "_core"),
        (evidence(call("-shared a.o -lnone -o _core.cpython-311-x86_64-linux-gnu.so")), "_core"),
        (evidence(call("-c helper.c -o h.o"), log="building 'pkg._core' extension\n"), "pkg._core"),
        (evidence(log="building 'pkg._core' extension\n/bin/false -c core.c\n"), "pkg._core"),
        (evidence(log="Error compiling Cython file:\n...\npkg/_core.pyx:3:1: Syntax"), "_core"),
    ],
)
def test_a_failed_extension_counts_unless_the_wheel_has_it(found, name):
    assert found.dropped_extensions(PURE) == found.dropped_extensions(OTHER) == [name]
    assert found.dropped_extensions([*PURE, "pkg/_core.abi3.so"]) == []


def test_a_pure_wheel_after_a_failure_in_the_projects_own_code_counts():
    assert evidence(call("-c src/helper.c -o h.o")).dropped_extensions(PURE) == ["src/helper.c"]


@pytest.mark.parametrize(
    "found",
    [
        evidence(call("-c /b/tmp/x/flag.c -o flag.o", "int f;")),
        evidence(call("-c checks/avx.c -o avx.o", "int main(void)\n{ avx(); }")),
        evidence(call("-c conftest.c", "syntax error")),
        evidence(call("-c checks/a.c -o /dev/null")),
        evidence(call("-c src.c -o src.o", cwd=f"{TREE}/build/CMakeFiles/CMakeScratch/Try-1")),
        evidence(call("probe.o -lnone -o a.out")),
        evidence(call("-fopenmp -c a.c -o a.o"), call("-c a.c -o a.o", failed=False)),
        evidence(
            call("-c /b/tmp/_core.c -o x.o", MODULE),
            log="building '_core' extension\ngcc -c /b/tmp/_core.c -o x.o\n",
        ),
        evidence(
            call("-shared a.o -o helper.abi3.so", failed=False), log="building 'helper' extension\n"
        ),
    ],
)
def test_probes_retries_and_helpers_do_not_count(found):
    assert found.dropped_extensions(PURE) == []


def test_the_error_shown_is_not_the_probes():
    said = "checks/avx.c:1:1: error: no AVX\n"
    probe = call("-c checks/avx.c -o avx.o", "int main() {}", stderr=said)
    real = call("-c a.c -o a.o", stderr="a.c:7:2: error: real\n", cwd=f"{TREE}/src")
    assert str(evidence(probe, real, log=said).first_error()) == "src/a.c:7: real"
    assert evidence(probe, log=f"{said}ValueError: something else").first_error() is None
