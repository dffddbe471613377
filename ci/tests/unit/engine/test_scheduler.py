import os
import signal
import sys
import threading
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfci.base.errors import CheckError, MachineError
from tfci.base.process import capture
from tfci.engine import scheduler
from tfci.engine.graph import Maybe
from tfci.engine.plan import Plan
from tfci.engine.step import Needs
from unit.engine.running import GIB, doing, run

PATIENCE = 60


def fail(work):
    raise CheckError("It is broken.")


def nothing(work):
    pass


def sleep(work):
    capture([sys.executable, "-c", "import time; time.sleep(600)"], what="Sleeping", timeout=600)


def test_ready_steps_run_at_once_and_their_logs_stay_apart(tmp_path):
    plan, barrier = Plan("test"), threading.Barrier(3, timeout=PATIENCE)

    def meet(work):
        for _ in range(2):
            barrier.wait()
            work.log.say(work.title)

    for name in "abc":
        plan.lane().add(name, "", doing(meet))
    done = run(plan, tmp_path)
    assert done.status == 0
    for name in "abc":
        assert f"==> {name}\n{name}\n{name}\n" in done.script


@st.composite
def graphs(draw):
    """Each step as (what it requires, whether it fails, whether it is off, its needs)."""
    needs = st.builds(
        Needs,
        cpus=st.sampled_from(["one", "compilers", "all"]),
        memory=st.sampled_from([GIB, 3 * GIB]),
        queue=st.sampled_from(["", "", "a", "b"]),
    )
    rarely = st.sampled_from([False, False, False, True])
    earlier = [st.sets(st.integers(0, n - 1)) if n else st.just(set()) for n in range(9)]
    size = draw(st.integers(1, 9))
    return [draw(st.tuples(earlier[n], rarely, rarely, needs)) for n in range(size)]


@settings(max_examples=60)
@given(graphs(), st.integers(1, 4), st.sampled_from([3, 4, 8]))
def test_any_graph_runs_in_order_within_the_machine_and_only_dependents_of_a_failure_do_not(
    tmp_path_factory, graph, cpus, gib
):
    plan, outputs, lock = Plan("test"), [], threading.Lock()
    running, started, ended, faults = {}, [], set(), []
    expected, blocked = {}, set()

    def action_of(number, requires, fails, needs):
        def action(work):
            with lock:
                running[number] = work.cpus, needs
                started.append(number)
                if {n for n in requires if not graph[n][2]} - ended:
                    faults.append("it began before what it requires")
                if sum(granted for granted, _ in running.values()) > cpus:
                    faults.append("too many CPUs")
                memory = sum(granted * each.memory for granted, each in running.values())
                if len(running) > 1 and memory > gib * GIB:
                    faults.append("too much memory")
                if needs.queue and sum(n.queue == needs.queue for _, n in running.values()) > 1:
                    faults.append("two of one queue")
            time.sleep(0.002)
            with lock:
                del running[number]
                ended.add(number)
            if fails:
                fail(work)

        return action

    for number, (requires, fails, is_off, needs) in enumerate(graph):
        step = doing(action_of(number, requires, fails, needs), needs=needs)
        after = [outputs[n] for n in requires]
        outputs.append(plan.lane().add(str(number), "", step, after=after, off="Off" * is_off))
        if requires & blocked or (fails and not is_off):
            blocked.add(number)
        ran = "failed" if fails else "passed"
        expected[str(number)] = "off" if is_off else "not run" if requires & blocked else ran
    done = run(plan, tmp_path_factory.mktemp("graph"), cpus=cpus, memory=gib * GIB)
    assert (faults, done.steps) == ([], expected)
    assert done.status == int("failed" in expected.values())
    for queue in "ab":
        order = [number for number in started if graph[number][3].queue == queue]
        assert order == sorted(order)


@pytest.mark.parametrize(("gib", "limits"), [(64, (7, 8)), (3, (2, 3))])
def test_compilers_get_the_cpus_and_the_memory_that_other_steps_leave(tmp_path, gib, limits):
    plan, looked, ended = Plan("test"), threading.Event(), threading.Event()

    def build(work):
        beside_another = int((work.slots / "limit").read_text())
        looked.set()
        assert ended.wait(60)
        return beside_another, int((work.slots / "limit").read_text())

    compiling = Needs(cpus="compilers", memory=GIB)
    other = plan.lane().add("other", "", doing(lambda work: looked.wait(60)))
    built = plan.lane().add("build", "", doing(build, needs=compiling))
    plan.lane().add(
        "next build", "", doing(lambda work: ended.set(), needs=compiling), after=[other]
    )
    assert run(plan, tmp_path, cpus=8, memory=gib * GIB).shared.results[built] == limits


def test_an_urgent_step_starts_before_others_that_are_ready(tmp_path):
    plan, started = Plan("test"), []
    for name in ("short", "long", "also long"):
        needs = Needs(urgent="long" in name)
        plan.lane().add(name, "", doing(lambda work: started.append(work.title), needs=needs))
    run(plan, tmp_path, cpus=1)
    assert started == ["long", "also long", "short"]


def test_a_soft_edge_waits_for_a_step_and_outlives_its_failure(tmp_path):
    plan = Plan("test")
    good = Maybe(plan.lane().add("good", "", doing(lambda work: time.sleep(0.05) or 7)))
    bad = Maybe(plan.lane().add("bad", "", doing(fail)))
    step = doing(lambda work: (work.maybe(good), work.maybe(bad)), good=good, bad=bad)
    last = plan.lane().add("last", "", step)
    assert run(plan, tmp_path).shared.results[last] == (7, None)


def test_a_failure_of_the_set_up_ends_the_run(tmp_path):
    plan = Plan("test")
    plan.first("first", "", doing(fail))
    plan.lane().add("second", "", doing(nothing))
    assert run(plan, tmp_path).steps == {"first": "failed", "second": "not run"}


def test_a_real_failure_outranks_a_fault_of_the_machine(tmp_path):
    def no_disk(work):
        raise MachineError("The disk is full.")

    plan = Plan("test")
    plan.lane().add("a", "", doing(no_disk))
    assert run(plan, tmp_path).status == 3
    plan.lane().add("b", "", doing(fail))
    assert run(plan, tmp_path).status == 1


def test_the_time_limit_ends_one_steps_process_and_no_other_step(tmp_path):
    plan = Plan("test")
    plan.lane().add("hung", "", doing(sleep))
    plan.lane().add("later", "", doing(nothing))
    done = run(plan, tmp_path, cpus=1, time_limit=1)
    assert done.steps == {"hung": "failed", "later": "passed"}
    assert "time limit of 1s" in done.shared.record.steps[0].failure.cause


def test_a_step_that_cannot_be_stopped_is_left_behind_as_failed(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "GRACE_SECONDS", 0)
    plan, release = Plan("test"), threading.Event()
    deaf = plan.lane().add("deaf", "", doing(lambda work: release.wait(PATIENCE)))
    plan.lane().add("next", "", doing(nothing), after=[deaf])
    done = run(plan, tmp_path, time_limit=0)
    release.set()
    assert (done.status, done.steps) == (1, {"deaf": "failed", "next": "not run"})


def test_ctrl_c_ends_every_running_step_and_starts_no_other(tmp_path):
    plan, barrier = Plan("test"), threading.Barrier(2, timeout=PATIENCE)

    def interrupt_and_sleep(work):
        if barrier.wait() == 0:
            os.kill(os.getpid(), signal.SIGINT)
        sleep(work)

    for name in "ab":
        plan.lane().add(name, "", doing(interrupt_and_sleep))
    plan.lane().add("c", "", doing(nothing))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        done = run(plan, tmp_path, cpus=2)
    finally:
        signal.signal(signal.SIGINT, before)
    assert done.status == 130
    assert done.steps == {"a": "interrupted", "b": "interrupted", "c": "not run"}


def test_a_bug_in_a_step_is_raised_and_is_no_pass(tmp_path):
    plan = Plan("test")
    plan.lane().add("bug", "", doing(lambda work: 1 / 0))
    with pytest.raises(ZeroDivisionError):
        run(plan, tmp_path)


def test_a_step_cannot_hold_what_no_key_can_be_made_of():
    with pytest.raises(TypeError, match="plain values only"):
        Plan("test").lane().add("closure", "", doing(nothing, hidden=lambda: 1))
