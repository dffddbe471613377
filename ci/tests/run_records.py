"""A sample run record, and awkward text to fill it with."""

import dataclasses
import unicodedata

from hypothesis import settings
from hypothesis import strategies as st

from support import REPO
from tfci.engine import record as run_record

PIECES = [
    *("<script>", "</pre>", "]]>", "&amp;", '"', "'", "{{ 1 }}", "<!--", "```", "|", "*a*", "\\"),
    *("\n::error::x", "%0A", ",", "\r", "\0", "\x1b[2J", "\x1b]0;x\a", "\x9b", "\u202e"),
    *("\udcff", "\ud800", "\uffff", "[a](b)", "é"),
]
awkward = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join)
quick = settings(derandomize=True, deadline=None, max_examples=60)


def sample():
    return run_record.load(REPO / "ci" / "tests" / "stored" / "run-v1.json")


def filled(value, text):
    """Return a record with `text` in every free string, but for the paths of logs."""
    if dataclasses.is_dataclass(value):
        kept = ("status", "verdict", "severity", "log")
        fields = {k: filled(v, text) for k, v in vars(value).items() if k not in kept}
        return dataclasses.replace(value, **fields)
    if isinstance(value, list):
        return [filled(item, text) for item in value]
    if isinstance(value, dict):
        return {f"{text}{i}": filled(item, text) for i, item in enumerate(value.values())}
    return text if isinstance(value, str) else value


def write_logs(record, run_dir, content):
    (run_dir / "logs").mkdir(exist_ok=True)
    for item in (*record.steps, *record.tests):
        if item.log:
            (run_dir / item.log).write_bytes(content)


def is_plain(text):
    return all(c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cs") for c in text)
