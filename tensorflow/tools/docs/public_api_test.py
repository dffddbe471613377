import runpy
from pathlib import Path

HERE = Path(__file__).parent


def test_the_page_is_current():
    page = runpy.run_path(str(HERE / "public_api.py"))["page"]()
    assert "`matmul`" in page
    stored = HERE.parents[2] / "docs" / "framework" / "api.md"
    assert page == stored.read_text(), "See the top of docs/framework/api.md."
