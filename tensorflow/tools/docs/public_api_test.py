import runpy
from pathlib import Path

HERE = Path(__file__).parent


def test_the_page_is_current():
    page = runpy.run_path(str(HERE / "public_api.py"))["page"]()
    assert "`matmul`" in page
    assert page == (HERE.parents[2] / "docs" / "api.md").read_text(), "See the top of docs/api.md."
