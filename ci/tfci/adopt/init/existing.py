"""The plan for a Bazel workspace that has rules of its own."""

from __future__ import annotations

import os
import re
import shlex

from tfci.adopt.init.packages import find_tests
from tfci.adopt.init.plan import Plan, bazel_plan
from tfci.adopt.init.tree import Tree, is_aside

_CONFIGS = ("release_cpu_linux", "linux_cpu_pycpp_test")
_WHEEL_RULE = re.compile(r"""^(\w+)\(\s*name\s*=\s*["']([^"']+)["']""", re.MULTILINE)


def plan_existing(tree: Tree) -> Plan:
    plan = bazel_plan()
    targets = [
        f"//{os.path.dirname(path)}:{name}"
        for path in tree.named("BUILD", "BUILD.bazel")
        for rule, name in _WHEEL_RULE.findall(tree.read(path))
        if rule.endswith("_wheel") or name == "wheel"
    ]
    targets.sort(key=lambda label: (is_aside(label[2:].replace(":", "/")), label.count("/")))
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
        python_flag=_python_flag(tree),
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
    plan.notes.append("envs/ci_default also shows how to use your own image, compiler and Bazel.")
    return plan


def _python_flag(tree: Tree) -> str:
    """Return rules_python's flag, if the module chooses its own Pythons with that module."""
    module = tree.read("MODULE.bazel")
    name = re.search(r"""@(\w+)//python/extensions:python\.bzl["']""", module)
    return f"@{name[1]}//python/config_settings:python_version" if name else ""
