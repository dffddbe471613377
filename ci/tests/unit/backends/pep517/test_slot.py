"""The slots in which compilers wait for a CPU, and the guess whether builds run side by side."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from tfci.backends.pep517.inside import slot
from tfci.backends.pep517.sharing import may_serve_several


def test_a_waiting_compiler_starts_when_a_holder_is_killed_or_the_limit_rises(tmp_path):
    def start():
        argv = [sys.executable, "-S", slot.__file__, tmp_path, "/bin/sh", "-c", "echo in; read _"]
        return subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def set_limit(number):
        (tmp_path / "new").write_text(str(number))
        (tmp_path / "new").replace(tmp_path / "limit")

    set_limit(1)
    with start() as first:
        assert first.stdout.readline() == b"in\n"
        with start() as second:
            second.stdin.close()
            with pytest.raises(subprocess.TimeoutExpired):
                second.wait(0.2)
            set_limit(2)
            assert second.stdout.read() == b"in\n"
        set_limit(1)
        first.kill()
    with start() as third:
        assert third.stdout.readline() == b"in\n"


@pytest.mark.parametrize(
    ("files", "settings", "expected"),
    [
        ({"src/a.c": "", "setup.py": ""}, [], False),
        ({"src/a.py": "", "setup.py": ""}, [], True),
        ({"src/a.c": "", "setup.py": "py_limited_api=True"}, [], True),
        ({"src/a.cpp": "", "CMakeLists.txt": "STABLE_ABI"}, [], True),
        ({"src/a.cpp": ""}, ["wheel.py-api=cp312"], True),
    ],
)
def test_a_pure_or_abi3_project_is_told_by_its_files(tmp_path, files, settings, expected):
    (tmp_path / "src").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    build = SimpleNamespace(environment="", config_settings=settings)
    assert may_serve_several(SimpleNamespace(root=tmp_path, build=build)) == expected
