"""Wheels for other interpreters and processors than the plain one of this machine."""

import pytest

from harness import CONTAINER
from made_up import METADATA, SETUPTOOLS, extension

pytestmark = [pytest.mark.slow, pytest.mark.container, pytest.mark.usefixtures("docker")]

ARM = "py311,linux_arm64"
SOURCE = extension("_c", "MACHINE", before="#if !defined(__aarch64__)\n#error x86\n#endif")
TEST = """\
import platform
import demo._c

def test_it():
    assert (platform.machine(), demo._c.answer()) == ("aarch64", 64)
"""
# Each asks which machine it builds for, as projects do to pick their sources.
BACKENDS = {
    "setuptools": {
        "pyproject.toml": SETUPTOOLS + METADATA,
        "setup.py": """\
import platform
from setuptools import Extension, setup
macros = [("MACHINE", "64" if platform.machine() == "aarch64" else "86")]
setup(packages=["demo"], ext_modules=[Extension("demo._c", ["c.c"], define_macros=macros)])
""",
    },
    "scikit-build-core": {
        "pyproject.toml": '[build-system]\nrequires = ["scikit-build-core"]\n'
        f'build-backend = "scikit_build_core.build"\n{METADATA}',
        "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.20...4.2)
project(demo C)
include(CheckCSourceRuns)
check_c_source_runs("int main(void) { return 0; }" PROBES_RUN)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
python_add_library(_c MODULE WITH_SOABI c.c)
if(PROBES_RUN AND CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_compile_definitions(_c PRIVATE MACHINE=64)
endif()
# As a stub generator does.
add_custom_command(TARGET _c POST_BUILD COMMAND Python::Interpreter -c "import _c" VERBATIM)
install(TARGETS _c DESTINATION demo)
""",
    },
    "meson-python": {
        "pyproject.toml": '[build-system]\nrequires = ["meson-python"]\n'
        f'build-backend = "mesonpy"\n{METADATA}',
        "meson.build": """\
project('demo', 'c')
assert(meson.get_compiler('c').run('int main(void) { return 0; }').returncode() == 0)
python = import('python').find_installation(pure: false)
machine = host_machine.cpu_family() == 'aarch64' ? '64' : '86'
python.extension_module('_c', 'c.c', c_args: '-DMACHINE=' + machine, subdir: 'demo', install: true)
python.install_sources('demo/__init__.py', subdir: 'demo')
""",
    },
}
COMMON = {"c.c": SOURCE, "demo/__init__.py": "", "tests/test_it.py": TEST}


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_release_for_arm_is_cross_compiled_and_tested_under_qemu(made_up, backend):
    project = made_up(COMMON | BACKENDS[backend], listing=f"{ARM},release")
    project.tfci("wheel").expect(0, "manylinux_2_17_aarch64.whl", "1 passed", "demo-1.0.tar.gz")
    assert "AArch64" in project.readelf("_c.cpython-311-aarch64-linux-gnu.so", "--file-header")


def test_an_arm_wheel_gets_the_arm_variant_of_a_library_and_one_that_a_hook_builds(made_up):
    calls = "#include <omp.h>\n#include <yaml.h>\nint own(void);"
    setup = 'Extension("demo._c", ["c.c"], libraries=["yaml", "own", "gomp"])'
    files = COMMON | {
        "pyproject.toml": SETUPTOOLS + METADATA,
        "setup.py": f'from setuptools import *\nsetup(packages=["demo"], ext_modules=[{setup}])',
        "c.c": extension(
            "_c", "own() + !*yaml_get_version_string() + omp_in_parallel()", before=calls
        ),
        "own/own.c": "int own(void) { return 64; }\n",
        "own/configure.ac": "AC_INIT([own], [1])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        "own/Makefile.in": "install:\n\t@CC@ -shared -fPIC own.c -o @prefix@/lib/libown.so\n",
    }
    project = made_up(files, listing=ARM)
    hook = 'test "$(uname -m)" = aarch64 && cd own && autoconf && ./configure && make install'
    project.tfci("lock", "--group", "libraries", "yaml").expect(0)
    project.tfci("wheel", TFCI_BUILD_BEFORE_ALL=hook).expect(1, "yaml.h", "--target linux_arm64")
    project.tfci("lock", "--group", "libraries", "--target", "linux_arm64").expect(0)
    project.tfci("wheel", TFCI_BUILD_BEFORE_ALL=hook).expect(0, "1 passed")
    grafted = [name.split("/")[1][:6] for name in project.names() if name.startswith("demo.libs/l")]
    assert sorted(grafted) == ["libgom", "libown", "libyam"]


def test_an_abi3_wheel_serves_every_python_but_the_free_threaded_one(made_up):
    setup = """\
import sysconfig
from setuptools import Extension, setup
stable = not sysconfig.get_config_var("Py_GIL_DISABLED")
macros = [("Py_LIMITED_API", "0x030A0000")] * stable
setup(
    packages=["demo"],
    ext_modules=[Extension("demo._c", ["c.c"], py_limited_api=stable, define_macros=macros)],
    options={"bdist_wheel": {"py_limited_api": "cp310"}} if stable else {},
)
"""
    files = {
        "pyproject.toml": SETUPTOOLS + METADATA,
        "setup.py": setup,
        "c.c": extension("_c"),
        "demo/__init__.py": "",
        "tests/test_it.py": "import demo._c\n\ndef test_it():\n    assert demo._c.answer() == 42\n",
    }
    project = made_up(files, listing=CONTAINER)
    project.tfci("wheel", "--python", "3.10,3.13,3.14t").expect(0, "3 passed")
    tags = [wheel.name.split("-")[2:4] for wheel in project.wheels()]
    assert tags == [["cp310", "abi3"], ["cp314", "cp314t"]]
