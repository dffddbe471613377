"""The plans that use tfci's Bazel rules: for bare pybind11 sources, and for an empty folder."""

from __future__ import annotations

import keyword
import os
import sys
import tempfile
from pathlib import Path

from tfci.adopt.init.build_file import VERSION_TEMPLATE, Findings, build_file
from tfci.adopt.init.metadata import OVERLAY, distribution_name, read_metadata
from tfci.adopt.init.native import Native, find_native
from tfci.adopt.init.packages import find_packages, find_tests, place_module
from tfci.adopt.init.plan import Plan, bazel_plan
from tfci.adopt.init.tree import Tree, is_aside
from tfci.adopt.init.workflow import add_workflow, supported_pythons
from tfci.settings.project import WORKSPACE_FILES
from tfci.toolchain.lock import Lock

_TEST_CONFIGS = ("conftest.py", "pytest.ini", "setup.cfg", "tox.ini")
_CUDA_NOTE = "CUDA code is compiled and audited. It runs only if a test finds a GPU."


def plan_sample(root: Path, lock: Lock, *, cuda: bool) -> Plan:
    name = distribution_name(root.name)
    package = name.replace("-", "_")
    taken = (*sys.stdlib_module_names, "numpy", "pytest", "tests", "ci", "envs", "src", "external")
    if keyword.iskeyword(package) or package in taken or is_aside(f"{package}/"):
        name, package = f"my-{name}", f"my_{package}"
    files = {"README.md": "README.md", "pyproject.toml": "pyproject.toml"}
    files |= {f"src/{package}/{file}": file for file in ("__init__.py", "core.cc")}
    files |= {f"src/{package}/{file}": file for file in ("gpu.cu", "gpu.h") if cuda}
    files["tests/test_core.py"] = "test_core.py"
    sample = Plan()
    for path, template in files.items():
        sample.add(path, f"sample/{template}", name=name, package=package, cuda=cuda)
    with tempfile.TemporaryDirectory() as folder:
        for path, text in sample.files.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_text(text, "utf-8")
        tree = Tree(Path(folder))
        plan = plan_extension(tree, find_native(tree), lock, cuda=cuda)
    plan.files |= sample.files
    plan.summary = f"Made the project {name}, with the module {package}._core."
    return plan


def plan_extension(tree: Tree, native: Native, lock: Lock, *, cuda: bool) -> Plan:
    plan, metadata = bazel_plan(), read_metadata(tree)
    # The locked cross compilers need tfci's rules.
    plan.add_env_files("linux_arm64", "macos_arm64_cross")
    packages = find_packages(tree, metadata.name)
    places = {name: place_module(tree, packages, name) for name in native.modules}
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
    # A project that has our rules from its WORKSPACE stays there, and so with Bazel 7.
    uses_bzlmod = "MODULE.bazel" in tree or not any(name in tree for name in WORKSPACE_FILES)
    if uses_bzlmod:
        plan.add("MODULE.bazel", "MODULE.bazel", cuda=cuda)
    plan.add(".bazelrc", "bazelrc", foreign=sorted(foreign), cuda=cuda, uses_bzlmod=uses_bzlmod)
    plan.files[".bazelversion"] = (
        lock.version_of("bazel8" if uses_bzlmod else "bazel", "bazel") + "\n"
    )
    plan.files[".bazelignore"] = "".join(f"{n}\n" for n in sorted({*tree.ignored, "build_output"}))
    plan.files[".gitignore"] = "/bazel-*\n/build_output/\n/.bazelrc.user\n__pycache__/\n"
    imports = dict.fromkeys([*packages.names, *places.values()])
    plan.add("envs/ci_default", "ci_default", imports=" ".join(imports), cuda=cuda)
    add_workflow(plan, supported_pythons(metadata.requires_python), bazel=True)

    plan.summary = f"Found {metadata.name}, with the module {', '.join(places.values())}."
    plan.notes += [*native.notes, *metadata.notes]
    if cuda:
        plan.add_env_files("linux_x86_cuda", "gpu_tests")
        plan.notes.append(_CUDA_NOTE)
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
    return plan
