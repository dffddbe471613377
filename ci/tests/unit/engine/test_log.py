"""A step's log is masked as it is written."""

import gzip
import io

from hypothesis import given
from hypothesis import strategies as st

from tfci.base.secrets import Masker
from tfci.engine import log


@given(st.binary(max_size=30), st.binary(max_size=30), st.integers(1, 9))
def test_a_secret_is_masked_wherever_the_chunks_end(before, after, size):
    sink = io.BytesIO()
    stream, data = log.StepLog([sink], Masker(["planted-token"])), before + b"planted-token" + after
    for start in range(0, len(data), size):
        stream.write(data[start : start + size])
    stream.flush()
    assert sink.getvalue().rstrip(b"\n") == (before + b"***" + after).rstrip(b"\n")


def test_a_secret_is_masked_in_an_endless_line():
    sink = io.BytesIO()
    stream = log.StepLog([sink], Masker(["planted-token"]))
    stream.write(b"x" * (2 << 20) + b"planted-")
    assert sink.tell() > 1 << 20
    stream.write(b"token")
    stream.flush()
    assert sink.getvalue() == b"x" * (2 << 20) + b"***\n"


def test_a_compressed_file_is_masked_even_if_it_breaks_off(tmp_path):
    path, mask = tmp_path / "profile.json.gz", Masker(["planted-token"])
    log.mask_gzipped(path, mask)
    assert not path.exists()
    whole = gzip.compress(b'{"name":"Fetching planted-token"}\n')
    for data in (whole, whole[:-6]):
        path.write_bytes(data)
        log.mask_gzipped(path, mask)
        assert gzip.decompress(path.read_bytes()) == b'{"name":"Fetching ***"}\n'
