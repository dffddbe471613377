"""What `tfci init` writes. It is all worked out first, and no file that exists is touched."""

from __future__ import annotations

import json
import keyword
import os
import re
import shlex
import sys
import tempfile
import urllib.parse
from dataclasses import dataclass, field
from importlib import metadata as installed
from pathlib import Path

import jinja2
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tfci.adopt.init.build_file import VERSION_TEMPLATE, Findings, build_file
from tfci.adopt.init.metadata import OVERLAY, distribution_name, read_metadata, toml_value
from tfci.adopt.init.native import SOURCES, find_native
from tfci.adopt.init.packages import find_packages, find_tests, place_module
from tfci.adopt.init.tree import Tree, is_aside
from tfci.base import resources
from tfci.base.errors import UsageError
from tfci.settings.project import WORKSPACE_FILES
from tfci.toolchain.lock import Lock

_ENV_FILES = (
    "py3*",
    "linux_x86",
    "linux_arm64",
    "disk_cache",
    "no_docker",
    "release",
    "remote_cache*",
    "rbe",
)
_DRIVERS = ("any", "bisect", "debug_tfci", "pycpp", "upload", "wheel")
_TEST_CONFIGS = ("conftest.py", "pytest.ini", "setup.cfg", "tox.ini")
_CONFIGS = ("release_cpu_linux", "linux_cpu_pycpp_test")
_WHEEL_RULE = re.compile(r"""^(\w+)\(\s*name\s*=\s*["']([^"']+)["']""", re.MULTILINE)
_CUDA_NOTE = "CUDA code is compiled and audited. It runs only if a test finds a GPU."

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    variable_start_string="<<",  # A workflow has {{ }} of its own.
    variable_end_string=">>",
)
_templates.filters |= {"shell": shlex.quote, "toml": toml_value}


@dataclass
class Plan:
    files: dict[str, str] = field(default_factory=dict)
    summary: str = ""
    notes: list[str] = field(default_factory=list)
    python: str = "py311"

    def add(self, path: str, template: str, **values: object) -> None:
        self.files[path] = _templates.get_template(f"{template}.jinja").render(**values)


def make_plan(root: Path, lock: Lock, *, cuda: bool) -> Plan:
    plan, tree = Plan(), Tree(root)
    _plan_env_files(plan, _ENV_FILES)
    for name in _DRIVERS:
        plan.files[f"ci/{name}.sh"] = (resources.DRIVERS / f"{name}.sh").read_text("utf-8")
    plan.add("ci/tfci.sh", "tfci.sh")
    workspaces = [name for name in WORKSPACE_FILES if name in tree]
    if workspaces and not any("@tfci//" in tree.read(name) for name in workspaces):
        if cuda:
            raise UsageError(
                f"--cuda needs tfci's rules, and {workspaces[0]} does not load them.",
                hint="Leave it out: this workspace keeps its own CUDA toolchain.",
            )
        _plan_existing(plan, tree, lock)
    elif any(path not in plan.files for path in tree.ending(".py", "pyproject.toml", *SOURCES)):
        _plan_extension(plan, tree, lock, cuda=cuda)
    else:
        _plan_sample(plan, tree, lock, cuda=cuda)
    return plan


def _plan_env_files(plan: Plan, patterns: tuple[str, ...]) -> None:
    for pattern in patterns:
        for path in sorted(resources.ENVS.glob(pattern)):
            plan.files[f"envs/{path.name}"] = path.read_text("utf-8")


def _plan_sample(plan: Plan, tree: Tree, lock: Lock, *, cuda: bool) -> None:
    name = distribution_name(tree.root.name)
    package = name.replace("-", "_")
    taken = (*sys.stdlib_module_names, "numpy", "pytest", "tests", "ci", "envs", "src", "external")
    if keyword.iskeyword(package) or package in taken or is_aside(f"{package}/"):
        name, package = f"my-{name}", f"my_{package}"
    files = {"README.md": "README.md", "pyproject.toml": "pyproject.toml"}
    files |= {f"src/{package}/{file}": file for file in ("__init__.py", "core.cc")}
    files |= {f"src/{package}/{file}": file for file in ("gpu.cu", "gpu.h") if cuda}
    files["tests/test_core.py"] = "test_core.py"
    for path, template in files.items():
        plan.add(path, f"sample/{template}", name=name, package=package, cuda=cuda)
    with tempfile.TemporaryDirectory() as folder:
        for path in files:
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_text(plan.files[path], "utf-8")
        _plan_extension(plan, Tree(Path(folder)), lock, cuda=cuda)
    plan.summary = f"Made the project {name}, with the module {package}._core."


def _plan_extension(plan: Plan, tree: Tree, lock: Lock, *, cuda: bool) -> None:
    native, metadata = find_native(tree), read_metadata(tree)
    if not native.modules:
        raise UsageError(
            f"No source under {tree.root} has a PYBIND11_MODULE, and there is no WORKSPACE.",
            hint="Run `tfci init` in a pybind11 project, a Bazel project or an empty folder.",
        )
    packages = find_packages(tree, metadata.name)
    places = {
        name: place_module(tree, packages, name, native.build_text) for name in native.modules
    }
    tests = find_tests(tree)
    if not tests:
        plan.add("tests/test_import.py", "test_import.py", modules=list(places.values()))
        plan.notes.append("No tests were found; tests/test_import.py only imports the modules.")
        tests = ["tests/**/test_*.py"]
    configs = [name for name in _TEST_CONFIGS if name in tree]
    configs += ["pyproject.toml"] if metadata.has_pytest_config else []
    cuda = cuda or native.has_cuda
    plan.files["BUILD"] = build_file(
        Findings(metadata, native, packages, places, tests, configs, cuda)
    )
    if metadata.overlay:
        plan.add(OVERLAY, "wheel.toml", fields=dict(sorted(metadata.overlay.items())))
    if native.version_macro:
        plan.files[VERSION_TEMPLATE] = f"#define VERSION_INFO {native.version_macro}\n"
    foreign = {os.path.dirname(path) for path in tree.named("BUILD", "BUILD.bazel")} - {""}
    plan.add("WORKSPACE", "WORKSPACE")
    plan.add(".bazelrc", "bazelrc", standard=native.standard, foreign=sorted(foreign), cuda=cuda)
    plan.files[".bazelversion"] = lock.version_of("bazel", "bazel") + "\n"
    plan.files[".bazelignore"] = "".join(f"{n}\n" for n in sorted({*tree.ignored, "build_output"}))
    plan.files[".gitignore"] = "/bazel-*\n/build_output/\n/.bazelrc.user\n__pycache__/\n"
    imports = dict.fromkeys([*packages.names, *places.values()])
    plan.add("envs/ci_default", "ci_default", imports=" ".join(imports), cuda=cuda)
    pythons = _pythons(plan, metadata.requires_python)
    plan.python = plan.python if plan.python in pythons else pythons[0]
    plan.add(
        ".github/workflows/tfci.yml", "workflow.yml", pythons=pythons, requirement=_requirement()
    )

    plan.summary = f"Found {metadata.name}, with the module {', '.join(places.values())}."
    _plan_env_files(plan, ("linux_x86_cuda", "gpu_tests") if cuda else ())
    plan.notes += [*native.notes, *metadata.notes, *([_CUDA_NOTE] if cuda else [])]
    pinned = {
        package.name for group in lock.groups.values() if group.extends for package in group.pypi
    }
    if unpinned := [name for name in metadata.test_requirements if name not in pinned]:
        plan.notes.append(
            f"Tests see only locked packages. Run: tfci lock --pypi {' '.join(unpinned)}"
        )
    if "BUILD.bazel" in tree:
        plan.notes.append("Bazel reads BUILD.bazel in place of BUILD. Merge the two.")
    if tree.read(".gitignore") and "bazel-" not in tree.read(".gitignore"):
        plan.notes.append("Add /bazel-* to .gitignore, or receipts will call the tree dirty.")


def _pythons(plan: Plan, requires_python: str) -> list[str]:
    names = [path.removeprefix("envs/") for path in plan.files if path.startswith("envs/py3")]
    try:
        allowed = SpecifierSet(requires_python)
    except InvalidSpecifier as error:
        raise UsageError(
            f"requires-python = {requires_python!r} is not a version range.",
            hint='Write it like ">=3.10".',
        ) from error
    return [name for name in names if f"3.{name[3:]}.99" in allowed] or names


def _requirement() -> str:
    """Return the public URL that this tfci was installed from, if it was, without any password."""
    try:
        origin = json.loads(installed.distribution("tfci").read_text("direct_url.json") or "{}")
    except installed.PackageNotFoundError:
        return ""
    url, commit = urllib.parse.urlsplit(origin.get("url", "")), origin.get("vcs_info", {})
    if url.scheme != "https" or commit.get("vcs") != "git":
        return ""
    public = f"git+https://{url.netloc.rpartition('@')[2]}{url.path}@{commit['commit_id']}"
    return public if re.fullmatch(r"[\w+:/@.~%-]+", public) else ""


def _plan_existing(plan: Plan, tree: Tree, lock: Lock) -> None:
    del plan.files["envs/linux_arm64"]  # The locked cross compiler needs tfci's rules.
    targets = [
        f"//{os.path.dirname(path)}:{name}"
        for path in tree.named("BUILD", "BUILD.bazel")
        for rule, name in _WHEEL_RULE.findall(tree.read(path))
        if rule.endswith("_wheel") or name == "wheel"
    ]
    targets.sort(key=lambda label: (is_aside(label[2:].replace(":", "/")), label.count("/")))
    wanted = tree.read(".bazelversion").split()[:1]
    own_bazel = bool(wanted) and wanted != [lock.version_of("bazel", "bazel")]
    tests = sorted(
        {pattern.partition("/**/")[0] for pattern in find_tests(tree) if "/**/" in pattern}
    )
    command = shlex.join(["pytest", *(f"{{project}}/{folder}" for folder in tests or ["tests"])])
    defined = re.findall(r"^\s*\w+:([\w-]+)\s", tree.read(".bazelrc"), re.MULTILINE)
    plan.add("envs/ci.bazelrc", "ci.bazelrc", missing=[c for c in _CONFIGS if c not in defined])
    plan.add(
        "envs/ci_default",
        "ci_default_existing",
        target=targets[0] if targets else "//:wheel",
        own_bazel=own_bazel,
        test_command=command,
    )
    plan.summary = "Found a Bazel project. It keeps its workspace, .bazelrc and BUILD files."
    if len(targets) != 1:
        found = f"There are several: {', '.join(targets[:5])}." if targets else "None was found."
        plan.notes.append(f"Set TFCI_WHL_TARGET in envs/ci_default to the wheel's target. {found}")
    if not tests:
        plan.notes.append(
            "No tests folder was found. Set TFCI_WHL_TEST_COMMAND in envs/ci_default."
        )
    plan.notes.append(
        "envs/ci_default also shows how to use your own image, compiler and bazelisk."
    )
