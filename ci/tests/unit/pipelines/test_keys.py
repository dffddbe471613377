"""Of every real step that may be reused: change any one field, and it runs again."""

import dataclasses
import shutil
from collections.abc import Mapping
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import REPO
from tfci.cli.context import Context
from tfci.engine.graph import Maybe, Output, parts
from tfci.engine.log import StepLog
from tfci.engine.step import Reuse, Work
from tfci.pipelines.start import Request
from tfci.pipelines.wheel import WheelOptions, plan_wheel
from tfci.runner.layout import Layout
from tfci.settings import Settings
from unit.engine.running import make_shared

PLANS = [
    ("bazel", "linux_x86", {}),
    ("bazel", "linux_x86", {"TFCI_WHL_AUDIT_ENABLE": "0", "TFCI_WHL_SIZE_BASELINE": "old.whl"}),
    ("bazel", "macos_arm64", {}),
    ("pep517", "linux_x86", {"TFCI_WHL_TEST_COMMAND": "pytest"}),
]


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    shutil.copytree(REPO / "envs", root / "envs")
    (root / "envs" / "ci_default").write_text("")
    (root / "WORKSPACE").write_text("")
    (root / "pyproject.toml").write_text("")
    found = []
    for backend, platform, variables in PLANS:
        environ = {"TFCI": f"py311,{platform}", "TFCI_BUILD_BACKEND": backend, **variables}
        environ |= {"PATH": "/usr/bin:/bin", "TFCI_CACHE_DIR": str(root / "cache")}
        context = Context(environ, root)
        request = Request(name="wheel", settings=context.settings(), toolchain=context.toolchain())
        options = WheelOptions(settings=[request.settings], check_reproducible=True)
        found += [node.step for node in plan_wheel(request, options).plan.nodes]
    return found


def changed(value, data, results):
    """Return `value` with one thing in it changed, however deep."""
    if isinstance(value, (Output, Maybe)):
        other = Output("another")
        results[other] = "another result"
        return other if isinstance(value, Output) else Maybe(other)
    if dataclasses.is_dataclass(value):
        name = data.draw(st.sampled_from([field.name for field in dataclasses.fields(value)]))
        return dataclasses.replace(value, **{name: changed(getattr(value, name), data, results)})
    if isinstance(value, Mapping):
        name = data.draw(st.sampled_from([*value, "another"]))
        return {**value, name: changed(value.get(name), data, results)}
    if isinstance(value, (tuple, list)):
        index, items = data.draw(st.integers(0, len(value))), [*value, None]
        return [*value[:index], changed(items[index], data, results), *value[index + 1 :]]
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + 1
    if isinstance(value, Path):
        return value / "another"
    return f"{value or ''}x"


def runs(step, shared):
    """Return whether the engine runs the step. The step's own work is beside the point."""

    def run(self, work) -> None:
        pass

    with mock.patch.multiple(type(step), run=run, commands=lambda self: ()):
        log = StepLog([], shared.mask)
        work = Work(step, shared, output=Output("step"), scratch=shared.scratch, log=log)
        return not work.perform()[1]


@settings(max_examples=8)
@given(st.data())
def test_a_change_to_any_one_field_runs_the_step_again(steps, tmp_path_factory, data):
    reusable = {type(step): step for step in steps if step.reuse is not Reuse.NEVER}
    assert len(reusable) >= 10
    for step in reusable.values():
        shared = make_shared(tmp_path_factory.mktemp("keys"))
        assert [runs(step, shared), runs(step, shared)] == [True, False]
        for field in dataclasses.fields(step):
            value = changed(getattr(step, field.name), data, shared.results)
            assert runs(dataclasses.replace(step, **{field.name: value}), shared), field.name
        assert not runs(step, shared)


def test_no_step_holds_the_settings_or_the_layout(steps):
    assert not [part for part in parts(steps) if isinstance(part, (Settings, Layout))]
