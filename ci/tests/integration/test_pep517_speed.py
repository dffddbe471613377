"""The compiler cache and builds side by side: less work, and the same wheel."""

import json
import os
import shutil
import uuid
import zipfile

import pytest

from harness import CACHE, CONTAINER
from made_up import METADATA, SETUPTOOLS, extension, scripted
from tfci.base.cache import Cache

INCLUDE = '-I"$(python -c \'import sysconfig; print(sysconfig.get_path("include"))\')"'
SLOPPY = "CCACHE_DIRECT=1 CCACHE_SLOPPINESS=include_file_mtime CCACHE_IGNOREOPTIONS=-O*"


def unique():
    """A line that no earlier run has left in the cache."""
    return f"// {uuid.uuid4()}\n"


def with_installed_programs(root):
    """Return a new cache that a test may spoil, with the toolchains of the usual one."""
    cache = Cache(root)
    cache.create()
    for name in ("host", "toolchains"):
        (root / name).symlink_to(CACHE.root / name)
    return cache


def hits_and_misses(result):
    build = result.expect(0).record["build"]
    return build["cache_hits"], build["executed"]


def test_another_checkout_compiles_only_what_was_edited_and_gets_the_bytes_of_a_cold_build(made_up):
    script = f"""\
cc {INCLUDE} -fPIC -c core.c && cc -fPIC -c part.c
cc -shared core.o part.o -o out/demo/_core.so
"""
    files = scripted(script) | {
        "core.c": unique() + extension("_core", "part()", "long part(void);"),
        "part.c": unique() + "long part(void) { return 41; }\n",
    }
    assert hits_and_misses(made_up(files).tfci("wheel")) == (0, 2)

    other = made_up(files | {"part.c": files["part.c"].replace("41", "42")}, "another")
    right = "from demo import _core; assert _core.answer() == 42"
    result = other.tfci("wheel", "--check-reproducible", TFCI_WHL_IMPORT_CODE=right)
    assert hits_and_misses(result) == (1, 1)  # So the second build has not asked the cache.
    assert result.steps["reproducible"] == "passed"


MAIN = '#include "value.h"\n#if __has_include("extra.h")\nint extra = 1;\n#endif\n'
HEADER = "int value(int a) { return a + 1; }\n"
COMPILE = "mkdir -p first; cc -g -Ifirst -Ilast $(cat flags) -c main.c -o out/demo/object.txt"
# The repair takes no object file, and a wheel's text is left as it is.
AS_TEXT = "; sha256sum out/demo/object.txt > out/demo/hash; rm out/demo/object.txt"


@pytest.mark.slow
@pytest.mark.parametrize(
    "edit",
    [
        {"first/value.h": HEADER.replace("1", "2")},
        {"last/extra.h": ""},
        {"last/value.h": HEADER.replace("return", "return    ")},
        {"flags": "-O2 -fdebug-prefix-map=last=one"},
        {"flags": "-fdebug-prefix-map=last=two"},
    ],
    ids=["a header hides another", "__has_include", "a column", "an option", "an option's value"],
)
def test_no_edit_gets_an_old_object_whatever_the_project_tells_ccache(made_up, edit):
    files = {"main.c": unique() + MAIN, "last/value.h": HEADER, "ccache.conf": "direct_mode = true"}
    project = made_up(
        scripted(COMPILE + AS_TEXT) | files | {"flags": "-fdebug-prefix-map=last=one"}
    )
    assert hits_and_misses(project.tfci("wheel", TFCI_BUILD_ENVIRONMENT=SLOPPY)) == (0, 1)
    before = project.member("hash")
    for name, text in edit.items():
        project.write(name, text)
    assert hits_and_misses(project.tfci("wheel", TFCI_BUILD_ENVIRONMENT=SLOPPY)) == (0, 1)
    assert project.member("hash") != before


@pytest.mark.slow
def test_a_file_that_only_the_assembler_reads_is_never_stale(made_up):
    for directive, data in (("include", ".byte {}\n"), ("incbin", "{}")):
        files = {"main.c": unique() + f'__asm__(".{directive} \\"data\\"");\n', "flags": ""}
        project, hashes = made_up(scripted(COMPILE + AS_TEXT) | files, directive), set()
        for number in (1, 2):
            project.write("data", data.format(number))
            project.tfci("wheel").expect(0)
            hashes.add(project.member("hash"))
        assert len(hashes) == 2


@pytest.mark.slow
@pytest.mark.container
def test_the_cache_keeps_to_its_size_and_is_not_read_when_damaged_gone_forced_or_of_another_kind(
    made_up, docker, tmp_path
):
    files = {"main.c": HEADER, "flags": "", ".gitignore": "build_output\n"}
    project = made_up(scripted(COMPILE + AS_TEXT) | files, listing=CONTAINER)
    project.tfci("doctor").expect(0)
    cache = with_installed_programs(tmp_path / "cache")
    mount = f"--volume={CACHE.toolchains}:{CACHE.toolchains}:ro"
    own = {
        "TFCI_CACHE_DIR": cache.root,
        "TFCI_DOCKER_ARGS": mount,
        "TFCI_BAZEL_IDLE_TIMEOUT": "60s",
    }
    folder, hashes = cache.ccache / "everyday", set()

    def build(*arguments, **variables):
        project.write("README.md", unique())
        project.commit("Make the store miss")
        counts = hits_and_misses(project.tfci("wheel", *arguments, **own, **variables))
        hashes.add(project.member("hash"))
        return counts

    assert [build(), build(), build("--force")] == [(0, 1), (1, 0), (0, 1)]
    assert build(TFCI_COMPILER_CACHE_SIZE_LIMIT="0M") == (0, 0)
    release = {"TFCI_RELEASE_ENABLE": 1, "TFCI_WHL_VERIFY_ENABLE": 0, "TFCI_SDIST_ENABLE": 0}
    assert [build(**release), build(**release)] == [(0, 1), (1, 0)]
    for entry in folder.glob("?/?/*"):
        if entry.stat().st_size > 300:
            content = bytearray(entry.read_bytes())
            content[-40] ^= 1
            entry.write_bytes(content)
    assert build() == (0, 1)
    shutil.rmtree(folder)  # The warm container has it mounted.
    assert [build(), build()] == [(0, 1), (1, 0)]
    assert len(hashes) == 1

    # Forty objects of 100 kB each, which do not compress.
    lines = (f'const char* text = "{os.urandom(100_000).hex()}";' for _ in range(40))
    for number, line in enumerate(lines):
        project.write(f"many/{number}.c", line)
    project.append("build.sh", "\nfor file in many/*.c; do cc -c $file; done")
    build(TFCI_COMPILER_CACHE_SIZE_LIMIT="1M")
    assert 0 < sum(entry.stat().st_size for entry in folder.glob("?/?/*")) <= 1 << 20


@pytest.mark.slow
def test_a_new_cache_may_lie_in_the_checkout(made_up):
    project = made_up(scripted(COMPILE + AS_TEXT) | {"main.c": HEADER, "flags": ""})
    project.tfci("doctor").expect(0)
    cache = with_installed_programs(project.root / "cache")
    assert hits_and_misses(project.tfci("wheel", TFCI_CACHE_DIR=cache.root)) == (0, 1)


def two_cpus():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it takes two CPUs to run two things at once")


def meeting(folder):
    """Return shell lines that pass only if a second process runs them at the same time."""
    folder.mkdir()
    return (
        f"touch '{folder}'/$$; for _ in $(seq 1200); do "
        f"[ $(ls '{folder}' | wc -l) -ge 2 ] && break; sleep 0.1; done; "
        f"[ $(ls '{folder}' | wc -l) -ge 2 ]\n"
    )


CORE = {"core.c": extension("_core")}
LINK = f"cc {INCLUDE} -fPIC -shared core.c -o out/demo/_core.so\n"


@pytest.mark.slow
def test_pythons_build_side_by_side_and_each_keeps_its_results(made_up, tmp_path):
    two_cpus()
    project = made_up(scripted(meeting(tmp_path / "here") + LINK) | CORE)
    project.tfci("wheel", "--python", "3.10,3.11").expect(0)
    assert [wheel.name.split("-")[2] for wheel in project.wheels()] == ["cp310", "cp311"]
    for version in ("3.11", "3.10"):
        assert project.tfci("wheel", "--python", version).expect(0).steps["build"] == "cached"


@pytest.mark.slow
def test_a_wheel_that_turns_out_to_serve_every_python_is_the_one_that_each_tries(made_up):
    script = "python -V > out/demo/built-by; cc -fPIC -shared lib.c -o out/demo/libx.so.1\n"
    script += "echo py3-none-linux_x86_64 > tag"
    project = made_up(scripted(script) | {"lib.c": "int x;\n"})
    check = "import demo; assert '3.10' in open(demo.__path__[0] + '/built-by').read()"
    result = project.tfci("wheel", "--python", "3.10,3.11", TFCI_WHL_IMPORT_CODE=check).expect(0)
    assert "suits this Python too" in result.step("choose build (3.11)")["note"]
    assert project.receipt()["gates"]["import (3.11)"] == "passed"


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_the_compilers_of_all_builds_keep_to_the_cpus_of_the_run(made_up, tmp_path, jobs):
    two_cpus()
    log, spy = tmp_path / "log", 'echo 1 >> "$LOG"; sleep 0.3; echo -1 >> "$LOG"; exec "$@"'
    call = f"LOG='{log}' cc -wrapper bash,spy.sh -fsyntax-only core.c {INCLUDE}"
    script = f"for _ in 1 2 3 4; do {call} & done; wait\n{LINK}"
    project = made_up(scripted(script) | CORE | {"spy.sh": spy})
    project.tfci("wheel", "--python", "3.10,3.11", TFCI_JOBS=jobs).expect(0)
    changes = [int(word) for word in log.read_text().split()]
    assert len(changes) == 16
    assert max(sum(changes[:end]) for end in range(16)) == jobs


@pytest.mark.slow
def test_a_compiler_that_waits_for_another_does_not_hang_on_one_cpu(made_up):
    script = """\
(sleep 1; cc -E a.c) | cc -x c -c - -o piped.o
(sleep 1; cc -S a.c -o /dev/stdout) | cc -x assembler -c /dev/stdin -o piped.o
cc -wrapper bash,nested.sh -c a.c
"""
    files = {"a.c": "int a;\n", "nested.sh": 'cc -c a.c -o nested.o && exec "$@"'}
    made_up(scripted(script) | files).tfci("wheel", TFCI_JOBS=1, TFCI_STEP_TIMEOUT="5m").expect(0)


SETUP = """\
import setuptools
from setuptools.command.build_ext import build_ext

class Build(build_ext):
    def build_extensions(self):
        {change}
        super().build_extensions()

core = setuptools.Extension("demo._core", ["a.c", "core.c"], extra_compile_args={options})
setuptools.setup(packages=["demo"], ext_modules=[core], cmdclass={{"build_ext": Build}},
    setup_requires=["setuptools"])
"""


def with_setuptools(*, change="pass", options=()):
    setup = SETUP.format(change=change, options=json.dumps(options))
    files = {"pyproject.toml": SETUPTOOLS + METADATA, "setup.py": setup, "demo/__init__.py": ""}
    return files | CORE | {"a.c": "int a(void) { return 1; }\n"}


@pytest.mark.slow
def test_setuptools_compiles_sources_at_once_and_links_what_a_serial_build_does(made_up, tmp_path):
    two_cpus()
    project = made_up(with_setuptools(options=["-wrapper", "bash,-e,spy.sh"]))
    project.write("spy.sh", meeting(tmp_path / "here") + 'exec "$@"')
    built = []
    for jobs in (2, 1):
        project.tfci("wheel", "--force", TFCI_JOBS=jobs).expect(0)
        with zipfile.ZipFile(project.wheels()[0]) as wheel:
            built.append({name: wheel.read(name) for name in wheel.namelist()})
    assert built[0] == built[1]


@pytest.mark.slow
def test_a_project_that_changes_how_setuptools_compiles_stays_in_one_thread(made_up):
    change = (
        "import threading; plain = self.compiler._compile; self.compiler._compile = lambda *a: "
        "plain(*a) if threading.current_thread() is threading.main_thread() else 1 / 0"
    )
    made_up(with_setuptools(change=change)).tfci("wheel").expect(0)
