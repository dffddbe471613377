"""The page in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from run_records import PIECES, filled, sample, write_logs
from support import missing
from tfci.report import html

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
