import json
import os
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import REPO
from tfci.base import stored
from tfci.base.errors import UsageError
from tfci.engine import record as run_record
from tfci.release import receipts

# These files stand for what users keep. They must load for ever: add samples, never edit one.
RUN = REPO / "ci" / "tests" / "stored" / "run-v1.json"
RECEIPT = REPO / "ci" / "tests" / "stored" / "receipt-v1.json"
SAMPLES = [(RUN, run_record.load), (RECEIPT, receipts.load)]

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


def leaves(value, place=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*place, key))
    else:
        yield place, value


@pytest.mark.parametrize(("path", "load"), SAMPLES)
def test_version_1_loads_with_every_value(path, load):
    stored = dict(leaves(json.loads(path.read_text())))
    assert stored.items() <= dict(leaves(asdict(load(path)))).items()


def test_a_bom_crlf_and_unknown_keys_change_nothing(tmp_path):
    text = json.dumps({**json.loads(RECEIPT.read_text()), "added_later": [1]}, indent=2)
    path = tmp_path / "a receipt.json"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert receipts.load(path) == receipts.load(RECEIPT)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(SAMPLES), st.data(), json_values)
def test_any_damage_is_refused_or_loads_faithfully(tmp_path_factory, sample, data, value):
    parent = document = json.loads(sample[0].read_text())
    place = data.draw(st.sampled_from([place for place, _ in leaves(document)]))
    *parents, key = place[: data.draw(st.integers(1, len(place)))]
    for step in parents:
        parent = parent[step]
    old, parent[key] = parent[key], value
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps(document))
    try:
        loaded = asdict(sample[1](path))
    except UsageError as error:
        refusal = error.message
    else:
        json.dumps(loaded, allow_nan=False)
        assert None in (old, value) or {type(old), type(value)} in ({type(old)}, {int, float})
        return
    assert str(path) in refusal


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a valid run record"),
        (b"\xff\xfe\xfd", "not a valid run record"),
        (b"[" * 200_000, "not a valid run record"),
        (b"[]", "no schema_version"),
        (b'{"schema_version": 99}', "of version 99"),
        (b'{"schema_version": 1, "id": "a"}', r"the file lacks pipeline\.$"),
        (b'{"schema_version": 1, "verdict": "fine"}', 'verdict has the unexpected value "fine"'),
        (b'{"schema_version": 1, "seconds": NaN}', "seconds has the unexpected value NaN"),
        (b'{"schema_version": 1, "exit_code": true}', "exit_code has the unexpected value"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_fault(tmp_path, content, message):
    (tmp_path / "run.json").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        run_record.load(tmp_path / "run.json")


def test_what_is_missing_huge_or_endless_is_refused(tmp_path):
    with pytest.raises(UsageError, match="Cannot read"):
        run_record.load(tmp_path / "missing")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UsageError, match="not a regular file"):
        run_record.load(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as stream:
        stream.truncate(stored.MAX_BYTES + 1)
    with pytest.raises(UsageError, match="larger than"):
        run_record.load(tmp_path / "huge")
