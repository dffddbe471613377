"""The hooks and variables of a build, and one wheel for several Pythons."""

import json
import os
import signal
import zipfile
from pathlib import Path

import pytest

from harness import CONTAINER, processes_with, wait_until
from made_up import extension, scripted
from wheel_factory import make_wheel


def test_hooks_variables_and_config_settings_reach_the_backend(made_up, tmp_path):
    make_wheel(tmp_path / "index", {"tool/__init__.py": "X = 5"}, name="tool", tag="py3-none-any")
    script = 'cp seen out/demo/; echo "$B" >> out/demo/seen; ! python -c "import tool"'
    project = made_up(scripted(script))
    project.tfci(
        "wheel",
        TFCI_BUILD_BEFORE_ALL='cd /; echo "all $A" > {project}/seen',
        TFCI_BUILD_BEFORE="pip install tool && python -c 'import tool; print(tool.X)' >> {package}/seen",
        TFCI_BUILD_ENVIRONMENT='A=$(echo one) B="$A two"',
        TFCI_BUILD_CONFIG_SETTINGS="single='a b' many=1 many=2=3",
        PIP_NO_INDEX=1,
        PIP_FIND_LINKS=tmp_path / "index",
    ).expect(0)
    assert project.member("demo/seen") == b"all one\n5\none two\n"
    assert json.loads(project.member("settings.json")) == {"single": "a b", "many": ["1", "2=3"]}
    assert not (project.root / "seen").exists()


@pytest.mark.container
def test_a_package_manager_in_a_script_gets_the_lock_line(made_up, docker):
    script = "#!/bin/sh\napt-get update\nsudo apt-get install -y libffi-dev make || true\n"
    project = made_up(scripted() | {"prepare.sh": script}, listing=CONTAINER)
    result = project.tfci("wheel", TFCI_BUILD_BEFORE_ALL="sh prepare.sh")
    result.expect(2, "`apt-get`", "`tfci lock --group libraries libffi`")


@pytest.mark.slow
@pytest.mark.container
def test_a_users_image_runs_its_own_package_manager_and_compiler(made_up, docker):
    project = made_up(scripted("gcc >> called; cp called out/demo/"), listing=CONTAINER)
    base = project.tfci("doctor").expect(0).stdout.partition("localhost/")[2].split()[0]
    for name in ("yum", "gcc"):
        project.write(f"image/own/{name}", '#!/bin/sh\necho "$0" "$@"\n').chmod(0o755)
    project.write("image/Dockerfile", f"FROM localhost/{base}\nCOPY own /own\nENV PATH=/own\n")
    project.tfci(
        "wheel",
        TFCI_DOCKER_IMAGE="localhost/tfci-tests-with-yum",
        TFCI_DOCKER_REBUILD_ENABLE=1,
        TFCI_DOCKER_REBUILD_ARGS="image",
        TFCI_BUILD_BEFORE_ALL="yum install -y libffi-devel > called",
    ).expect(0)
    assert project.member("demo/called") == b"/own/yum install -y libffi-devel\n/own/gcc\n"


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_build_leaves_no_process_and_no_folder(made_up, tmp_path, stop):
    word, told = f"90.{int.from_bytes(os.urandom(4), 'big')}", tmp_path / "folder"
    project = made_up(scripted(f"touch {word}; echo -n $PWD > '{told}'; sleep {word}"))
    process = project.start("wheel")
    wait_until(lambda: processes_with(word) or process.poll() is not None)
    process.send_signal(stop)
    assert project.wait(process).status != 0
    wait_until(lambda: not processes_with(word) and not Path(told.read_text(), word).exists(), 30)
    assert project.wheels() == []


COMPILE = (
    'cc -I"$(python -c \'import sysconfig; print(sysconfig.get_path("include"))\')" '
    "-DPy_LIMITED_API=0x030a0000 -fPIC -shared core.c -o out/demo/_core.abi3.so\n"
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "builds"),
    [("", 1), (f"{COMPILE}echo cp310-abi3-linux_x86_64 > tag", 1), (COMPILE, 2)],
    ids=["pure", "abi3", "for one Python"],
)
def test_a_wheel_is_built_once_for_all_the_pythons_that_it_serves(
    made_up, tmp_path, script, builds
):
    project = made_up(scripted(f"cp token out/demo/\n{script}") | {"core.c": extension("_core")})
    calls = tmp_path / "calls"
    result = project.tfci(
        *("wheel", "--python", "3.10,3.11"),
        TFCI_BUILD_BEFORE_ALL=f"echo all >> '{calls}'; echo made > token",
        TFCI_BUILD_BEFORE=f"echo build >> '{calls}'",
    ).expect(0)
    assert calls.read_text().split() == ["all", *["build"] * builds]
    assert len(project.wheels()) == builds
    assert result.steps["import (3.10)"] == result.steps["import (3.11)"] == "passed"
    for wheel in project.wheels():
        with zipfile.ZipFile(wheel) as archive:
            assert archive.read("demo/token") == b"made\n"

    # A failure on one Python takes away the earlier wheel that served it, and no other.
    project.tfci("wheel", "--python", "3.11", TFCI_BUILD_BEFORE="false").expect(1)
    assert len(project.wheels()) == builds - 1
