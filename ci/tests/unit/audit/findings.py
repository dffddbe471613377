"""Audits a made-up pure wheel, and gives its findings as lines."""

from tfci.audit import AuditOptions, audit_wheel
from wheel_factory import make_wheel

INIT = "demo/__init__.py"
INFO = "demo-1.0.dist-info"


def lines_of(findings):
    assert all(item.fix for item in findings)
    return [f"{item.severity} {item}" for item in findings]


def found(folder, files=None, *, python=">=3.11", requires=(), metadata="", **wheel):
    fields = [f"Requires-Python: {python}\n"] * bool(python)
    fields += [f"Requires-Dist: {requirement}\n" for requirement in requires]
    options = AuditOptions(not_modules=wheel.pop("not_modules", ()))
    wheel.setdefault("tag", "py3-none-any")
    path = make_wheel(folder, files, metadata="".join(fields) + metadata, **wheel)
    return lines_of(audit_wheel(path, options).findings)


def only(lines, *words):
    assert len(lines) == 1, lines
    for word in words:
        assert word in lines[0]
