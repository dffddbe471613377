from pathlib import PurePosixPath

import pytest

from support import write_files
from tfci.pipelines.wheel.packages import left_out

SHIPPED = ["demo/__init__.py", "demo/fast.cpython-311-x86_64-linux-gnu.so"]


@pytest.mark.parametrize(
    ("start", "later", "missing"),
    [
        ("src/", "src/more/__init__.py src/more/a.py", "src/more"),
        ("src/", "src/space/inner/a.py src/single.py", "src/single.py src/space"),
        ("python/", "python/more/__init__.py", "python/more"),
        ("", "more/__init__.py demo/sub/__init__.py demo/a.py", "demo/a.py demo/sub more"),
        ("", "setup.py run.py misc/a.py tests/__init__.py docs/__init__.py demo/tests/a.py", ""),
        ("src/", "src/other/setup.py src/other/a.py src/test_a.py examples/demo/__init__.py", ""),
    ],
)
def test_what_the_wheel_lacks_is_named(tmp_path, start, later, missing):
    names = [f"{start}demo/__init__.py", f"{start}demo/fast.py", *later.split()]
    write_files(tmp_path, dict.fromkeys(names, ""))
    found = left_out(tmp_path, [*map(PurePosixPath, names)], [*map(PurePosixPath, SHIPPED)])
    assert list(map(str, found)) == missing.split()
