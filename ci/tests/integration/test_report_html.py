"""The page in a real browser, and the geometry of its treemap."""

import functools
import itertools
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from support import missing
from tfci.engine.record import RunRecord
from tfci.report import html, treemap
from unit.report.test_views import PIECES, awkward, filled, is_plain, quick, sample, write_logs

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = (
    '"\'></title></pre></code><script>window.ran = 1</script><img src="pixel.png" '
    'onerror="window.ran = 1"><link rel="stylesheet" href="style.css">'
)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        missing("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    # Without its content policy, the page stands or falls by its escaping alone.
    context = browser.new_context(bypass_csp=True, offline=True)

    def visit(path):
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        return page, [url for url in requests if url != path.as_uri()]

    yield visit
    context.close()


def test_the_page_shows_the_run_wherever_it_is_copied(tmp_path, visit):
    record = sample()
    write_logs(record, tmp_path, b"what the log says")
    (tmp_path / "other place").mkdir()
    page, requests = visit(html.write(record, tmp_path).rename(tmp_path / "other place/a.html"))
    assert requests == []
    assert page.locator("a[href], script").count() == 0
    assert page.inner_text("#verdict") == "Failed"
    assert page.locator("section").first.get_attribute("id") == "failures"
    for place, text in {
        "#failures": "assert 3 == 4",
        "#steps": "TFCI_WHL_SIZE_LIMIT_ENABLE is off",
        "#notices": "the daemon is not running",
        "#cache": "75%",
        ".flaky": "//:race_test",
        "#actions": "Compiling core.cc",
        "#artifacts": record.artifacts[0].sha256,
    }.items():
        assert text in page.inner_text(place)
    for place, text in {
        ".flaky": "what the log says",
        "#left-out": "tag gpu",
        "#settings": "240M",
    }.items():
        assert text not in page.inner_text(place)
        page.click(f"{place} summary")
        assert text in page.inner_text(place)

    whole, library = (page.locator(s).bounding_box() for s in (".treemap", ".treemap .native"))
    share = library["width"] * library["height"] / (whole["width"] * whole["height"])
    assert share == pytest.approx(0.75, abs=0.01)
    build, _, test = (bar.bounding_box() for bar in page.locator("#steps i").all())
    assert build["x"] + build["width"] <= test["x"]
    assert build["width"] / test["width"] == pytest.approx(61 / 33.5, rel=0.02)


def test_the_page_follows_the_colour_scheme_and_fits_a_phone(tmp_path, visit):
    page, _ = visit(html.write(sample(), tmp_path))
    background = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    assert page.evaluate(background) > 200
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) < 50
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_markup_in_names_and_logs_stays_text(tmp_path, visit):
    (tmp_path / "unescaped.html").write_text(MARKUP)
    page, requests = visit(tmp_path / "unescaped.html")
    assert page.evaluate("window.ran") == 1, "this test could not notice a script"
    assert requests, "this test could not notice a request"

    record = filled(sample(), MARKUP + "".join(PIECES))
    write_logs(record, tmp_path, MARKUP.encode() + b"\xff\0\x1b[2J")
    page, requests = visit(html.write(record, tmp_path))
    assert page.evaluate("window.ran") is None
    assert requests == []
    assert MARKUP in page.inner_text("h1")
    assert page.locator(".log").first.text_content() == MARKUP + "\\xff\\x00\\x1b[2J"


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
