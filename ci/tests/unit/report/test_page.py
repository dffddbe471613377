"""The page's markup, and the geometry of its treemap."""

import functools
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from run_records import awkward, filled, is_plain, quick, sample, write_logs
from tfci.engine.record import RunRecord
from tfci.report import html, treemap


@quick
@given(awkward, st.binary(max_size=50))
def test_no_text_adds_a_tag_or_an_attribute(tmp_path_factory, text, data):
    run_dir = tmp_path_factory.getbasetemp()
    record = filled(sample(), f"a{text}")
    write_logs(record, run_dir, data)
    page = html.write(record, run_dir, cache_dir=run_dir / "cache").read_text(encoding="utf-8")
    assert is_plain(page)
    assert [page.count(mark) for mark in '<>"'] == plain_marks(run_dir)


@functools.cache
def plain_marks(run_dir):
    write_logs(sample(), run_dir, b"")
    page = html.write(filled(sample(), "a"), run_dir).read_text(encoding="utf-8")
    return [page.count(mark) for mark in '<>"']


def test_the_template_cache_changes_nothing(tmp_path):
    folders = (None, tmp_path / "cache", tmp_path / "cache")
    assert len({html.write(sample(), tmp_path, cache_dir=f).read_text() for f in folders}) == 1
    assert len(list((tmp_path / "cache").iterdir())) == 1


def test_a_run_that_was_killed_at_once_has_a_page(tmp_path):
    page = html.write(RunRecord(id="1", pipeline="wheel"), tmp_path).read_text()
    assert "<title>UNFINISHED: wheel" in page


paths = st.lists(st.sampled_from(["a", "b", "c.so.1", "d.py", "e.h", ""]), min_size=1, max_size=5)


@quick
@given(st.dictionaries(paths.map("/".join), st.integers(0, 50) | st.integers(0, 10**10)))
def test_tiles_cover_the_map_in_proportion(members):
    tiles, total = treemap.layout(members), sum(members.values())
    assert sum(tile.size for tile in tiles) == total
    assert sum(tile.files for tile in tiles) == sum(size > 0 for size in members.values())
    for tile in tiles:
        assert tile.width * tile.height == pytest.approx(10_000 * tile.size / total)
        assert -1e-6 < tile.left <= tile.left + tile.width < 100 + 1e-6
        assert -1e-6 < tile.top <= tile.top + tile.height < 100 + 1e-6
    for a, b in itertools.combinations(tiles, 2):
        across = min(a.left + a.width, b.left + b.width) - max(a.left, b.left)
        down = min(a.top + a.height, b.top + b.height) - max(a.top, b.top)
        assert min(across, down) < 1e-6


def test_thousands_of_small_files_become_a_few_tiles():
    members = {f"pkg/include/{i % 900}/{i}.h": 100 for i in range(9000)} | {"pkg/lib.so": 10**6}
    tiles = [(tile.name, tile.kind, tile.files) for tile in treemap.layout(members)]
    assert tiles == [("lib.so", "native", 1), ("include/", "header", 9000)]
