"""The output folder is shared with the user, and its latest result is true."""

import json

import pytest

from made_up import scripted


@pytest.fixture
def project(made_up):
    return made_up(scripted())


def test_a_clash_stops_the_run_before_it_starts_and_other_files_stay(project):
    others = ["other-1.0-py3-none-any.whl", ".dataset.csv.partial", "runs/tensorboard/events"]
    paths = [project.write(f"build_output/{name}", "mine") for name in others]
    for name in ("index.html", "SHA256SUMS"):
        path = project.write(f"build_output/{name}", "mine")
        result = project.tfci("wheel").expect(2, f"{name} is in the way")
        assert (path.read_text(), list(result.steps)) == ("mine", ["settings"])
        path.unlink()
    twin = project.write("build_output/demo-1.0-py3-none-any.whl", "mine")
    project.tfci("wheel").expect(2, f"{twin.name} is in the way")
    assert twin.read_text() == "mine"
    twin.unlink()
    project.tfci("wheel").expect(0)
    project.tfci("wheel", TFCI_WHL_SIZE_BASELINE=twin).expect(2, "which this run would replace")
    assert twin.exists()
    assert [path.read_text() for path in paths] == ["mine"] * 3


def test_a_run_that_is_refused_leaves_no_pass_as_the_latest_result(project):
    project.write("elsewhere", "TFCI_OUTPUT_DIR=dist\n")
    project.write("broken", "if then\n")
    listing, latest = f"{project.listing},elsewhere", project.root / "dist/run.json"
    project.tfci("wheel", TFCI=listing).expect(0)
    project.tfci("wheel", "--dry-run", TFCI=listing, TFCI_WHL_SIZE_LIMIT="9MX").expect(2)
    assert json.loads(latest.read_text())["verdict"] == "passed"
    runs = set()
    for arguments, more in ([], ",broken"), ([], ",relaese"), (["--pyhton=3.11"], ""):
        project.tfci("wheel", *arguments, TFCI=listing + more).expect(2)
        record = json.loads(latest.read_text())
        assert (record["verdict"], record["exit_code"]) == ("failed", 2)
        assert "<failure" in latest.with_name("junit.xml").read_text()
        runs.add(record["id"])
    assert len(runs) == 3
