"""Damages a wheel's bytes, to see that the audit refuses them or reads them safely."""

import contextlib
import random

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from tfci.audit import AuditOptions, audit_release, audit_wheel
from tfci.audit.size import check_size
from tfci.base.errors import UsageError

SEEDED = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def audit(path):
    return audit_wheel(path, AuditOptions())


EDITS = st.lists(
    st.tuples(
        st.integers(0, 2**32),
        st.sampled_from(
            [b"\0", b"\x01", b"\x80", b"\xff", bytes(8), b"\xff" * 8, b"\xff\xff\xff\x7f"]
        )
        | st.binary(min_size=1, max_size=4),
    ),
    min_size=1,
    max_size=6,
)


def mutate(data, edits):
    changed = bytearray(data)
    for seed, patch in edits:
        at = random.Random(seed).randrange(len(data))  # hypothesis alone favours the first bytes.
        changed[at : at + len(patch)] = patch
    return bytes(changed[: len(data)])


def survives(wheel):
    with contextlib.suppress(UsageError):
        report = audit(wheel)
        assert not any("\x1b" in f"{item} {item.fix}" for item in report.findings)
    with contextlib.suppress(UsageError):
        audit_release([wheel, wheel])
        check_size(wheel, limit=1, baseline=wheel)
