"""What the pep517 backend compiles loads on any manylinux system, and tells of no build."""

import os
import re

import pytest

from harness import CACHE, CONTAINER
from made_up import METADATA, SETUPTOOLS, extension, scripted
from output_folders import with_scope

USES_THE_RUNTIME = extension(
    "_core",
    answer="caught()",
    before="""\
#include <sstream>
#include <stdexcept>
#ifndef FROM_THE_PROJECT
#error CFLAGS was lost
#endif
extern const char* const where = __FILE__;
static long caught() {
  std::ostringstream text;
  text << 42;
  try { throw std::runtime_error(text.str()); } catch (std::exception& e) { return atol(e.what()); }
}""",
)
CHECKED = {
    "TFCI_BUILD_ENVIRONMENT": 'CFLAGS="-g -DFROM_THE_PROJECT" CXXFLAGS=$CFLAGS',
    "TFCI_WHL_IMPORT_CODE": "from demo import _core; assert _core.answer() == 42",
}
INCLUDE = '-I"$(python -c \'import sysconfig; print(sysconfig.get_path("include"))\')"'
BUILDS = {
    "setuptools": {
        "pyproject.toml": SETUPTOOLS + METADATA,
        "setup.py": "import os, setuptools\n"
        "core = setuptools.Extension('demo._core', ['core.cc'], library_dirs=[os.getcwd()],\n"
        "    runtime_library_dirs=[os.getcwd()])\n"
        "setuptools.setup(packages=['demo'], ext_modules=[core])\n",
    },
    "cc": scripted(f'cc $CFLAGS {INCLUDE} -fPIC -shared "$PWD/core.cc" -o out/demo/_core.so'),
    "cmake": {
        "pyproject.toml": '[build-system]\nrequires = ["scikit-build-core"]\n'
        f'build-backend = "scikit_build_core.build"\n{METADATA}',
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(demo C CXX)\n"
        "find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)\n"
        "find_library(MATH m REQUIRED)\npython_add_library(_core MODULE WITH_SOABI core.cc)\n"
        "install(TARGETS _core DESTINATION demo)\n",
    },
    "meson": {
        "pyproject.toml": '[build-system]\nrequires = ["meson-python"]\n'
        f'build-backend = "mesonpy"\n{METADATA}',
        "meson.build": "project('demo', 'cpp')\npy = import('python').find_installation(pure: false)\n"
        "runtime = meson.get_compiler('cpp').find_library('stdc++')\n"
        "py.extension_module('_core', 'core.cc', dependencies: runtime, install: true, subdir: 'demo')\n"
        "py.install_sources('demo/__init__.py', subdir: 'demo')\n",
    },
}
SOURCES = {"core.cc": USES_THE_RUNTIME, "demo/__init__.py": ""}


@pytest.mark.container
@pytest.mark.parametrize(
    "kind", ["setuptools", *(pytest.param(k, marks=pytest.mark.slow) for k in [*BUILDS][1:])]
)
def test_a_cpp_extension_is_portable_and_reproducible(made_up, docker, kind):
    project = made_up(BUILDS[kind] | SOURCES, listing=CONTAINER)
    project.tfci("wheel", "--check-reproducible", **CHECKED).expect(0, "manylinux")

    (wheel,) = project.wheels()
    linked = with_scope(project.output, wheel.name, "required")
    assert "libstdcxx-devel_linux-64" in linked
    assert linked.isdisjoint({"gcc_impl_linux-64", "cmake", "setuptools", "meson"})

    dynamic = project.readelf(".so", "--dynamic")
    assert not re.search(r"RPATH|RUNPATH|libstdc\+\+|libgcc_s", dynamic)
    symbols = project.readelf(".so", "--dyn-syms")
    assert "PyInit__core" in symbols
    assert not re.search(r"__cxa_throw|__gxx_personality|_Unwind_|_ZNSt8ios_base", symbols)
    assert ".debug_" not in project.readelf(".so", "--sections")
    for path in (str(CACHE.root), str(project.root), "/tmp/tfci-"):
        assert path.encode() not in project.member(".so")
    assert project.git("status", "--porcelain", "--ignored", "--", ":!build_output") == ""


@pytest.mark.slow
def test_debug_sections_stay_if_asked_for_and_two_checkouts_give_the_same_bytes(made_up):
    wheels = []
    for name in ("one", "another one"):
        project = made_up(BUILDS["setuptools"] | SOURCES, name)
        project.tfci("wheel", "--force", TFCI_BUILD_DEBUG_ENABLE=1, **CHECKED).expect(0)
        assert ".debug_info" in project.readelf(".so", "--sections")
        wheels.append(project.wheels()[0].read_bytes())
    assert wheels[0] == wheels[1]


def test_the_shell_has_the_builds_tools_and_none_of_condas_flags(made_up):
    script = (
        "for tool in cc c++ gcc g++ ar ld strip make cmake ninja pkg-config git autoconf pip; do "
        "$tool --version >/dev/null; done; echo $SEEN; python -c 'import sysconfig; "
        'print(*sysconfig.get_config_vars("CC", "CXX", "CFLAGS", "LDSHARED", "LDFLAGS"))\''
    )
    result = made_up(scripted()).tfci(
        "shell", "--", "bash", "-ec", script, TFCI_BUILD_ENVIRONMENT="SEEN=$(echo yes)"
    )
    result.expect(0, "yes\ngcc g++ ", "-O3")
    assert not re.search(r"-B|rpath|isystem|march|conda", result.stdout)


@pytest.mark.slow
@pytest.mark.container
def test_doctor_tries_the_compiler_in_the_build_folder(made_up, docker):
    project = made_up(scripted(), listing=CONTAINER)
    project.tfci("doctor").expect(0, "build-tools", "g++")
    no_programs = f"--tmpfs=/tmp/tfci-doctor-0:noexec,mode=700,uid={os.getuid()}"
    project.tfci("doctor", TFCI_DOCKER_ARGS=no_programs).expect(3, "noexec")


@pytest.mark.slow
def test_a_locked_library_is_found_by_every_tool_and_grafted(made_up):
    script = f"""\
echo 'cmake_minimum_required(VERSION 3.1)
project(x C)
find_path(HEADER yaml.h REQUIRED)
find_library(LIBRARY yaml REQUIRED)' > CMakeLists.txt
cmake -B by-cmake
echo "project('x', 'c')
dependency('yaml-0.1')
meson.get_compiler('c').find_library('yaml')" > meson.build
meson setup by-meson
cc {INCLUDE} -fPIC -shared core.c -lyaml -o plain.so
cc {INCLUDE} -fPIC -shared core.c $(pkg-config --cflags --libs yaml-0.1) -o out/demo/_core.so
"""
    core = extension("_core", "42 + !yaml_get_version_string()", "#include <yaml.h>")
    project = made_up(scripted(script) | {"core.c": core, "asks": "meson"})
    hook = {"TFCI_BUILD_BEFORE_ALL": "yum install -y libyaml-devel", **CHECKED}
    project.tfci("wheel", **hook).expect(2, "`tfci lock --group libraries yaml`")
    project.tfci("lock", "--group", "libraries", "yaml").expect(0)
    project.tfci("wheel", **hook).expect(0)
    assert any(name.startswith("demo.libs/libyaml") for name in project.names())


@pytest.mark.slow
@pytest.mark.container
def test_a_library_that_before_all_installs_with_autotools_is_grafted(made_up, docker):
    files = {
        "core.c": extension("_core", "forty_two()", "long forty_two(void);"),
        "vendor/lib.c": "long forty_two(void) { return 42; }\n",
        "vendor/configure.ac": "AC_INIT([x], [1])\nAM_INIT_AUTOMAKE([foreign])\nLT_INIT\n"
        "AC_CHECK_HEADERS([no_such.h])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        "vendor/Makefile.am": "lib_LTLIBRARIES = libx.la\nlibx_la_SOURCES = lib.c\n",
    }
    link = f"cc {INCLUDE} -fPIC -shared core.c -lx -o out/demo/_core.so"
    project = made_up(scripted(link) | files, listing=CONTAINER)
    hook = "cd {project}/vendor && autoreconf --install && ./configure && make install && ldconfig"
    project.tfci("wheel", TFCI_BUILD_BEFORE_ALL=hook, **CHECKED).expect(0)
    assert any(name.startswith("demo.libs/libx") for name in project.names())


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        {
            "pyproject.toml": SETUPTOOLS.replace('"setuptools"', '"setuptools", "Cython"')
            + METADATA,
            "setup.py": "import setuptools, Cython.Build\n"
            "setuptools.setup(packages=['demo'], ext_modules=Cython.Build.cythonize('demo/*.pyx'))",
            "demo/_core.pyx": "def answer():\n    return 42\n",
        },
        {
            "setup.py": "import setuptools\nsetuptools.setup(name='demo', version='1', "
            "long_description='A demo.', long_description_content_type='text/plain', "
            "packages=['demo'], ext_modules=[setuptools.Extension('demo._core', ['core.c'])])",
            "core.c": extension("_core"),
        },
        {
            "pyproject.toml": '[build-system]\nrequires = ["hatchling"]\n'
            f'build-backend = "hatchling.build"\n{METADATA}',
            "demo/_core.py": "def answer():\n    return 42\n",
        },
    ],
    ids=["Cython", "a lone setup.py", "hatchling"],
)
def test_other_kinds_of_project_build(made_up, files):
    made_up(files | {"demo/__init__.py": ""}, git=False).tfci("wheel", **CHECKED).expect(0)
