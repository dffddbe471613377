"""`tfci installer-wheel`: small wheels that pip resolves to the real one."""

import json
import subprocess
import zipfile

import pytest
from packaging.metadata import Metadata

from harness import locked_prefix
from wheel_factory import make_wheel

SETTINGS = {
    "TFCI_INSTALLER_WHL_ENABLE": "1",
    "TFCI_INSTALLER_WHL_PROJECT_NAME": "Demo.Front",
    "TFCI_INSTALLER_WHL_TAGS": "py3-none-any",
}
METADATA = """Summary: Adds, à la carte.
Requires-Python: >=3.10
License-File: LICENSE
Requires-Dist: helper; extra == "fast"
Provides-Extra: fast
Description-Content-Type: text/markdown

# Demo

Name: this line is no field.
"""


def real_wheel(folder, metadata=METADATA, tag="py3-none-any"):
    files = {"demo-1.0.dist-info/licenses/LICENSE": "Use it freely."}
    return make_wheel(folder, files, metadata=metadata, tag=tag)


def make(project, real, **variables):
    return project.tfci("installer-wheel", "--from", real, **SETTINGS | variables)


def metadata_of(wheel):
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
        assert all(".dist-info/" in member for member in archive.namelist())
        return Metadata.from_email(archive.read(name))


def test_each_tag_gets_a_gated_wheel_that_installs_the_real_one(fresh, tmp_path):
    tags = ["cp311-cp311-manylinux2014_x86_64.manylinux_2_17_x86_64", "cp312-cp312-win_amd64"]
    make(fresh, real_wheel(tmp_path / "index"), TFCI_INSTALLER_WHL_TAGS=" ".join(tags)).expect(0)
    assert [wheel.name for wheel in fresh.wheels()] == [f"demo_front-1.0-{t}.whl" for t in tags]
    for wheel in fresh.wheels():
        receipt = json.loads(wheel.with_name(f"{wheel.name}.receipt.json").read_text())
        assert receipt["gates"] == {"audit": "passed", "size": "passed", "metadata": "passed"}
        assert receipt["version"] == "1.0"
        metadata = metadata_of(wheel)
        assert (metadata.name, metadata.summary) == ("Demo.Front", "Adds, à la carte.")
        assert metadata.description == "# Demo\n\nName: this line is no field.\n"
        assert str(metadata.requires_python) == ">=3.10"
        assert [*map(str, metadata.requires_dist)] == [
            "demo==1.0",
            'demo[fast]==1.0; extra == "fast"',
        ]

    make_wheel(tmp_path / "index", version="1.1", tag="py3-none-any")
    make_wheel(tmp_path / "index", name="helper", tag="py3-none-any")
    pip = [locked_prefix("py311-test") / "bin" / "python3", "-m", "pip", "install", "--no-index"]
    links = ["-f", tmp_path / "index", "-f", fresh.output]
    subprocess.run([*pip, *links, "--target", tmp_path / "site", "demo-front[fast]"], check=True)
    installed = sorted(path.name for path in (tmp_path / "site").glob("*.dist-info"))
    assert installed == [f"{name}-1.0.dist-info" for name in ("demo", "demo_front", "helper")]


def test_line_endings_do_not_change_the_bytes(fresh, tmp_path):
    made = []
    for metadata in (METADATA, METADATA.replace("\n", "\r\n")):
        make(fresh, real_wheel(tmp_path, metadata), TFCI_WHL_METADATA_CHECK_ENABLE="0").expect(0)
        made += [wheel.read_bytes() for wheel in fresh.wheels()]
    assert len(made) == 2
    assert made[0] == made[1]


def test_each_gate_can_stop_it_and_the_earlier_wheel_is_gone(fresh, tmp_path):
    make(fresh, real_wheel(tmp_path)).expect(0)
    for step, metadata, variables in (
        ("audit", f"Classifier: Not :: Known\n{METADATA}", {}),
        ("size", METADATA, {"TFCI_WHL_SIZE_LIMIT": "100c"}),
        ("metadata", "", {}),
    ):
        result = make(fresh, real_wheel(tmp_path, metadata), **variables).expect(1)
        assert result.steps[f"{step} (py3-none-any)"] == "failed"
        assert not fresh.wheels()


@pytest.mark.bazel
@pytest.mark.slow
def test_a_nightly_takes_its_own_name_and_the_version_of_the_built_wheel(tiny, tmp_path):
    tiny.tfci(
        "installer-wheel",
        TFCI_OUTPUT_DIR=tmp_path,
        TFCI_NIGHTLY_UPDATE_VERSION_ENABLE="1",
        TFCI_INSTALLER_WHL_NIGHTLY_PROJECT_NAME="front-nightly",
        SOURCE_DATE_EPOCH="86400",
        **SETTINGS,
    ).expect(0)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.name == "front_nightly-1.0.dev19700102-py3-none-any.whl"
    assert [*map(str, metadata_of(wheel).requires_dist)] == ["tiny==1.0.dev19700102"]


@pytest.mark.parametrize(
    ("name", "value", "phrase"),
    [
        ("ENABLE", "0", "TFCI_INSTALLER_WHL_ENABLE is off"),
        ("PROJECT_NAME", "", "TFCI_INSTALLER_WHL_PROJECT_NAME is empty"),
        ("PROJECT_NAME", "a/b", "not a distribution name"),
        ("PROJECT_NAME", "DEMO", "would depend on itself"),
        ("TAGS", "", "TFCI_INSTALLER_WHL_TAGS is empty"),
        ("TAGS", "win_amd64", "not PYTHON-ABI-PLATFORM"),
    ],
)
def test_bad_settings(fresh, tmp_path, name, value, phrase):
    make(fresh, real_wheel(tmp_path), **{f"TFCI_INSTALLER_WHL_{name}": value}).expect(2, phrase)
    assert not fresh.wheels()


def test_a_damaged_real_wheel_is_refused(fresh, tmp_path):
    real = real_wheel(tmp_path)
    real.write_bytes(real.read_bytes()[:200])
    make(fresh, real).expect(2, "Cannot take the metadata")
