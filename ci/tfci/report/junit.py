"""`junit.xml`: one suite of the run's steps, and one suite a test target."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from tfci.base.files import write_text
from tfci.base.text import one_line, printable, shorten
from tfci.engine import facts
from tfci.engine.record import RunRecord, StepRecord, TargetRecord
from tfci.report.logs import LogReader

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_LONGEST_MESSAGE = 16 << 10


def write(record: RunRecord, run_dir: Path) -> Path:
    logs = LogReader(record, run_dir)
    name = f"tfci {record.pipeline}"
    root = Element("testsuites", name=one_line(name), time=f"{record.seconds:.3f}")
    steps = _add(root, "testsuite", name=name, time=f"{record.seconds:.3f}")
    if record.started:
        steps.set("timestamp", one_line(record.started))
    for step in record.steps:
        _step(steps, step, logs)
    if record.verdict != "passed" and not facts.stopped_steps(record):
        # A run that was killed, or that ended between two steps, must not look green.
        verdict = _case(steps, "verdict", record.seconds)
        _add(verdict, "error", "\n".join(record.notes), message=facts.verdict_line(record))
    for target in record.tests:
        _target(root, target, logs)
    for group in (root, *root):
        for attribute, tag in _COUNTED.items():
            group.set(attribute, str(sum(1 for _ in group.iter(tag))))

    ElementTree.indent(root)
    path = run_dir / "junit.xml"
    declaration = '<?xml version="1.0" encoding="UTF-8"?>'
    write_text(path, f"{declaration}\n{ElementTree.tostring(root, encoding='unicode')}\n")
    return path


def _add(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    child = ElementTree.SubElement(parent, tag, {k: one_line(v) for k, v in attributes.items()})
    child.text = printable(text) or None
    return child


def _case(suite: Element, name: str, seconds: float) -> Element:
    return _add(suite, "testcase", classname=suite.attrib["name"], name=name, time=f"{seconds:.3f}")


def _step(suite: Element, step: StepRecord, logs: LogReader) -> None:
    case = _case(suite, step.name, step.seconds)
    if step.status in ("off", "not run"):
        _add(case, "skipped", message=step.status + (f": {step.note}" if step.note else ""))
    elif step.status in ("failed", "interrupted"):
        details = [facts.cause(step)]
        details += [f"{finding} {finding.fix}".rstrip() for finding in facts.step_errors(step)]
        if step.failure:
            details += [step.failure.excerpt, step.failure.fix]
            if step.failure.reproduce:
                details.append(f"Reproduce: {step.failure.reproduce}")
        tag = "failure" if step.status == "failed" else "error"
        _add(case, tag, "\n".join(filter(None, details)), message=details[0], type=step.status)
        if step.log:
            _add(case, "system-out", logs.read(step.log))


def _target(root: Element, target: TargetRecord, logs: LogReader) -> None:
    suite = _add(root, "testsuite", name=target.label, time=f"{target.seconds:.3f}")
    properties = _add(suite, "properties")
    _add(properties, "property", name="status", value=target.status)
    _add(properties, "property", name="step", value=target.step)
    _add(properties, "property", name="attempts", value=str(target.attempts))
    _add(properties, "property", name="cached", value=str(target.cached).lower())
    for result in target.cases:
        case = _case(suite, result.name, result.seconds)
        headline = result.message.strip().partition("\n")[0]
        if result.status == "failed":
            _add(case, "failure", shorten(result.message, _LONGEST_MESSAGE), message=headline)
        elif result.status == "skipped":
            _add(case, "skipped", message=headline)

    # The target is a case of its own when its cases do not tell its fate, as after a crash.
    if target.status in facts.TARGET_FAULTS:
        if not facts.failed_cases(target):
            fault = facts.TARGET_FAULTS[target.status]
            case = _case(suite, target.label, target.seconds)
            _add(case, "failure", logs.read(target.log), message=fault, type=target.status)
            return
    elif not target.cases:
        case = _case(suite, target.label, target.seconds)
        if target.status == "not run":
            _add(case, "skipped", message="not run")
    if target.log:
        _add(suite, "system-out", logs.read(target.log))
