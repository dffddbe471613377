import io
import threading
from types import SimpleNamespace

import pytest

from tfci.cli import warm_up
from tfci.engine.plan import Plan
from tfci.engine.scheduler import Capacity, Scheduler, enter_steps
from tfci.engine.step import Needs
from unit.engine.running import GIB, doing, make_shared


def is_prepared_during(folder, needs, *, seconds, has_gates=True):
    """Run a quick step, and then one that waits for the warm-up."""
    prepared = threading.Event()
    plan, shared = Plan("test", makes_artifacts=has_gates), make_shared(folder)
    source = plan.lane().add("source", "", doing(lambda work: None))
    plan.lane().add("next", "", doing(lambda _: prepared.wait(seconds), needs=needs, of=source))
    enter_steps(plan, shared)
    scheduler = Scheduler(plan, shared, io.BytesIO())
    runner = SimpleNamespace(cpus=2, prepare_second_command=prepared.set)
    with warm_up.warming_up(plan, scheduler, runner, has_html=False):
        assert scheduler.run(Capacity(2, GIB)) == 0
    return prepared.is_set()


@pytest.mark.parametrize("cpus", ["compilers", "all"])
def test_the_gates_are_prepared_during_a_build_of_either_backend(tmp_path, cpus):
    assert is_prepared_during(tmp_path, Needs(cpus=cpus), seconds=60)


@pytest.mark.parametrize(("cpus", "has_gates"), [("one", True), ("all", False)])
def test_they_are_not_without_a_build_or_without_gates(tmp_path, monkeypatch, cpus, has_gates):
    monkeypatch.setattr(warm_up, "_LONGEST_IDLE_BUILD_SECONDS", 0.01)
    assert not is_prepared_during(tmp_path, Needs(cpus=cpus), seconds=0.2, has_gates=has_gates)
