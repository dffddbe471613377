"""Fills the build folder with what projects expect of a manylinux image."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import compilers, cross, package_managers, prefixes, setuptools_plugin
from .folder import Folder
from .request import SOURCE_DATE, Exchange, Request

# Other Pythons, and scripts that would offer the tools' own libraries to a build. CMake and Meson
# would put ccache in front of our compilers, which use it already.
_HIDDEN = re.compile(r"(python|pip3|pydoc|idle|2to3).*|pip|wheel|.*-config|.*-conda-.*|ccache")
_UNUSED_OF_BUILD_TOOLS = ("share/man/", "lib/pkgconfig/", "lib/python3")
_PLAIN_SCRIPTS = {"sudo": 'exec "$@"', "ldconfig": "exit 0"}


def own_program(name: str, exchange: Exchange) -> list[str]:
    """Return the command that runs a module of this package."""
    start = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r}); "
    start += f"from {__package__}.{name} import main; sys.exit(main())"
    return [sys.executable, "-I", "-B", "-c", start, str(exchange.root)]


def create(folder: Folder, request: Request, exchange: Exchange) -> dict[str, str]:
    """Return the variables that lead a command to the folder's tools. They name no Python yet."""
    for path in (folder.compilers, folder.programs, folder.temporary, folder.home):
        path.mkdir()
    exchange.compilations.mkdir()
    for name in ("bin", "include", "lib"):
        (folder.local / name).mkdir(parents=True)
    groups = [
        prefixes.mirror(Path(prefix), folder.root / "groups" / str(number))
        for number, prefix in enumerate(request.libraries)
    ]
    installed = [folder.local, *groups]
    libraries = [folder.local / "lib64", *(prefix / "lib" for prefix in installed)]
    _show_python_and_build_tools(folder, request)
    _link_programs(folder, request, exchange)

    image_path = _image_path(request)
    env = {
        "HOME": str(folder.home),
        "TMPDIR": str(folder.temporary),
        "SOURCE_DATE_EPOCH": str(SOURCE_DATE),
        "PYTHONHASHSEED": "0",
        # Projects go by it to build as they do for a release, with no optional part left out.
        "CIBUILDWHEEL": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_ROOT_USER_ACTION": "ignore",
        # CMake 4 would refuse a project that names an older version as its minimum.
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
    }
    search = {
        "CMAKE_PREFIX_PATH": installed,
        "ACLOCAL_PATH": [prefix / "share" / "aclocal" for prefix in installed],
        "PKG_CONFIG_PATH": [
            prefix / name / "pkgconfig"
            for prefix in installed
            for name in ("lib", "lib64", "share")
        ],
        "LD_LIBRARY_PATH": list(libraries),
    }
    # An image's compiler is for this machine.
    commands = {} if request.cross else compilers.of_image(_joined(image_path))
    cache = {}  # Nobody knows what an image's compiler consists of, so it gets none.
    if not commands:
        cache = compilers.cache_variables(folder, request, exchange)
        search["LD_LIBRARY_PATH"].append(folder.root / "cc" / "lib")  # For OpenMP's runtime.
        commands = compilers.of_lock(folder, Path(request.cc), search["LD_LIBRARY_PATH"])
        env |= _without_the_system(folder, request, installed)
    compilers.write(
        folder,
        commands,
        includes=[prefix / "include" for prefix in installed],
        libraries=libraries,
        records=exchange.compilations,
        slots=request.slots,
        cache=cache,
    )
    env |= {name: _joined([*paths, os.environ.get(name, "")]) for name, paths in search.items()}
    with_programs = installed
    if request.cross:
        cross.set_up(folder, request.cross, libraries)
        with_programs = [folder.local, *map(Path, request.cross.programs)]
    first = [folder.compilers, *(prefix / "bin" for prefix in with_programs)]
    env["PATH"] = _joined([*first, *image_path, folder.programs])
    if exchange.pip_config.exists():
        env["PIP_CONFIG_FILE"] = str(exchange.pip_config)
    return {**os.environ, **env}


def _show_python_and_build_tools(folder: Folder, request: Request) -> None:
    python, build_tools = Path(request.python), Path(request.build_tools)
    # What tests compile is not shipped, so the real paths may show, if scripts can take them.
    if request.is_for_tests and not request.cross and re.fullmatch(r"[\w./-]+", request.python):
        folder.python.symlink_to(python)
        folder.build_tools.symlink_to(build_tools)
        return
    of_target = cross.python_settings(request.cross) if request.cross else {}
    prefixes.mirror_python(
        python, folder.python, keep_debug=request.keep_debug, of_target=of_target
    )
    prefixes.mirror(build_tools, folder.build_tools, as_it_is=_UNUSED_OF_BUILD_TOOLS)


def activate(env: dict[str, str], venv: Path) -> None:
    env["PATH"] = f"{venv / 'bin'}:{env['PATH']}"
    env["VIRTUAL_ENV"] = str(venv)


def make_pip_venv(folder: Folder, venv: Path, python: Path) -> None:
    """`python` is a prefix. uv installs its own pip in a tenth of ensurepip's time."""
    make_venv(folder, venv, python, [_pip_wheel(python)])


def offer_pip_venv(folder: Folder, env: dict[str, str]) -> None:
    """Leave `hook_venv` to be made when it is first used, as most builds and tests never do."""
    commands = _venv_commands(folder, folder.hook_venv, folder.python, [_pip_wheel(folder.python)])
    # By then the project may have set variables for a uv of its own.
    making = [
        f"{folder.programs / 'env'} -i {shlex.join(argv)} </dev/null >&2" for argv in commands
    ]
    programs = folder.hook_venv / "bin"
    version = (folder.python / "bin" / "python3").resolve().name.removeprefix("python").rstrip("t")
    folder.stand_ins.mkdir()
    for name in (
        program + suffix for program in ("python", "pip") for suffix in ("", "3", version)
    ):
        lines = ["set -e", f"if [[ ! -e {programs}/pip ]]; then", *making, "fi"]
        lines.append(f'exec {programs / name} "$@"')
        compilers.write_script(folder, folder.stand_ins / name, "\n".join(lines))
    env["PATH"] = f"{folder.stand_ins}:{env['PATH']}"


def _pip_wheel(python: Path) -> str:
    return str(next(python.glob("lib/python3*/ensurepip/_bundled/pip-*.whl")))


def make_venv(folder: Folder, venv: Path, python: Path, wheels: Sequence[str]) -> None:
    for argv in _venv_commands(folder, venv, python, wheels):
        subprocess.run(argv, check=True)


def _venv_commands(
    folder: Folder, venv: Path, python: Path, wheels: Sequence[str]
) -> list[list[str]]:
    create = [*uv(folder), "venv", "--no-project", "--allow-existing"]
    commands = [[*create, f"--python={python / 'bin' / 'python3'}", str(venv)]]
    if wheels:
        install = [*uv(folder), "pip", "install", f"--python={venv}", "--no-index", "--no-deps"]
        # A URI survives any character in the path.
        commands.append([*install, *(Path(wheel).as_uri() for wheel in wheels)])
    return commands


def compile_in_parallel(env: dict[str, str], site: Path, *, jobs: int) -> None:
    """Add the plugin with which the venv's setuptools, if it has one, runs several compilers."""
    if jobs == 1 or not (site / "setuptools").is_dir():
        return
    name = "tfci_setuptools_plugin"
    shutil.copyfile(setuptools_plugin.__file__, site / f"{name}.py")
    info = site / f"{name}-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (info / "RECORD").write_text(f"{name}.py,,\n")
    (info / "entry_points.txt").write_text(
        f"[setuptools.finalize_distribution_options]\n{name} = {name}:install\n"
    )
    env[setuptools_plugin.JOBS_VARIABLE] = str(jobs)


def uv(folder: Folder) -> list[str]:
    cache = f"--cache-dir={folder.root / 'uv'}"
    return [str(folder.programs / "uv"), "--no-config", "--offline", "--quiet", cache]


def _image_path(request: Request) -> list[str]:
    """Return the folders of programs that a user's image brings."""
    if not request.users_image:
        return []
    toolchains = Path(request.tools).parent
    return [p for p in os.environ["PATH"].split(":") if not Path(p).is_relative_to(toolchains)]


def _link_programs(folder: Folder, request: Request, exchange: Exchange) -> None:
    """Gather the programs in one folder. CMake would find libraries beside those on the PATH."""
    scripts = {}
    if not request.users_image:
        stand_in = shlex.join(own_program("package_managers", exchange))
        scripts = {name: f'exec {stand_in} {name} "$@"' for name in package_managers.NAMES}
        scripts |= _PLAIN_SCRIPTS
    for name, text in scripts.items():
        compilers.write_script(folder, folder.programs / name, text)

    tools = Path(request.tools)
    programs = {
        program.name: program
        for program in (*tools.glob("bin/*"), *folder.build_tools.glob("bin/*"))
        if not _HIDDEN.fullmatch(program.name)
    }
    # conda's pkg-config is a script around this, which breaks on a blank in its own path.
    programs["pkg-config"] = tools / "bin" / "pkg-config.bin"
    programs["python3-config"] = folder.python / "bin" / "python3-config"
    programs["gmake"] = programs["make"]
    for name in ("getconf", "ldd"):
        programs[name] = _sysroot(request) / "usr" / "bin" / name
    for name, program in programs.items():
        (folder.programs / name).symlink_to(program)


def _without_the_system(
    folder: Folder, request: Request, installed: Sequence[Path]
) -> dict[str, str]:
    """Return variables that keep searches and installs to the folders that the compiler knows."""
    sysroot = folder.root / "cc" / _sysroot(request).relative_to(request.cc)
    cmake, autoconf = folder.root / "toolchain.cmake", folder.root / "config.site"
    searched = " ".join(map(str, [*installed, sysroot / "usr"]))
    cmake.write_text(
        "set(CMAKE_FIND_NO_INSTALL_PREFIX ON)\n"
        "set(CMAKE_SYSTEM_IGNORE_PREFIX_PATH / /usr /usr/local /opt)\n"
        f"list(APPEND CMAKE_SYSTEM_PREFIX_PATH {searched})\n"
    )
    autoconf.write_text(f'if test "$prefix" = NONE; then prefix={folder.local}; fi\n')
    return {
        "CMAKE_TOOLCHAIN_FILE": str(cmake),
        "CMAKE_INSTALL_PREFIX": str(folder.local),
        "CONFIG_SITE": str(autoconf),
        "PKG_CONFIG_LIBDIR": _joined(prefix / "lib" / "pkgconfig" for prefix in installed),
    }


def _sysroot(request: Request) -> Path:
    return next(Path(request.cc).glob("*-conda-linux-gnu/sysroot"))


def _joined(paths: Iterable[Path | str]) -> str:
    return ":".join(str(path) for path in paths if path)
