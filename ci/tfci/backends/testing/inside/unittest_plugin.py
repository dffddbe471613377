"""Notes the cases that unittest's own runner runs. unittest has no plugins, so it is wrapped."""

from __future__ import annotations

import functools
import time
import unittest
from typing import Any

from . import notes

_clock = time.perf_counter


def install() -> None:
    run = unittest.TextTestRunner.run

    @functools.wraps(run)
    def run_and_note(runner: Any, test: Any) -> Any:
        if notes.is_within_tests():
            return run(runner, test)
        session = notes.Session("unittest")
        seconds: dict[str, float] = {}
        make_result = runner._makeResult
        runner._makeResult = lambda: _timing(make_result(), session, seconds)
        try:
            result = run(runner, test)
        finally:
            runner._makeResult = make_result
        _note_cases(result, session, seconds)
        if result.shouldStop and result.wasSuccessful():
            session.case("unittest", "failed", message="unittest was stopped before its last test.")
        session.end()
        return result

    unittest.TextTestRunner.run = run_and_note  # type: ignore[method-assign, assignment]


def _timing(result: Any, session: notes.Session, seconds: dict[str, float]) -> Any:
    """Make `result` put each test that it starts into `seconds`."""
    start, stop = result.startTest, result.stopTest
    began: dict[str, float] = {}

    def start_test(test: unittest.TestCase) -> None:
        session.add(event="begin", name=test.id())
        began[test.id()] = _clock()
        start(test)

    def stop_test(test: unittest.TestCase) -> None:
        stop(test)
        session.add(event="finish", name=test.id())
        if test.id() in began:
            seconds[test.id()] = _clock() - began[test.id()]

    result.startTest, result.stopTest = start_test, stop_test
    return result


def _note_cases(
    result: unittest.TestResult, session: notes.Session, seconds: dict[str, float]
) -> None:
    outcomes = dict.fromkeys(seconds, ("passed", ""))
    for test, reason in result.skipped:
        if not hasattr(test, "test_case"):  # To skip a subtest does not skip its test.
            outcomes[test.id()] = ("skipped", reason)
    for test, _ in result.expectedFailures:
        outcomes[test.id()] = ("skipped", "It is expected to fail.")
    for test in result.unexpectedSuccesses:
        outcomes[test.id()] = ("failed", "It passed, though it is expected to fail.")
    for test, trace in [*result.failures, *result.errors]:
        last_line = trace.strip().rpartition("\n")[2]
        outcomes[getattr(test, "test_case", test).id()] = ("failed", f"{last_line}\n\n{trace}")
    for name, (status, message) in outcomes.items():
        session.case(name, status, seconds.get(name, 0.0), message)
