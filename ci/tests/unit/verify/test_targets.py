import pytest

from tfci.verify.subject import read_subject
from tfci.verify.targets import LeftOut, Role
from wheel_factory import make_wheel

ENTRY_POINTS = "demo-1.0.dist-info/entry_points.txt"


def roles(tmp_path, files, name="demo"):
    wheel = make_wheel(tmp_path, {f"{name}/__init__.py": None, **files}, name=name)
    return {module.name: module.role for module in read_subject(wheel).modules}


def test_each_module_gets_its_role(tmp_path):
    expected = {
        "demo/__init__.py": ("demo", Role.MAIN),
        "demo/docs.py": ("demo.docs", Role.PUBLIC),
        "demo/external.py": ("demo.external", Role.PUBLIC),
        "demo/latest.py": ("demo.latest", Role.PUBLIC),
        "demo/_core.abi3.so": ("demo._core", Role.PUBLIC),
        "demo-1.0.data/purelib/demo/moved.py": ("demo.moved", Role.PUBLIC),
        "single.py": ("single", Role.TOP),
        "space/part/__init__.py": ("space.part", Role.TOP),
        "demo/data/snippet.py": ("demo.data.snippet", Role.LOOSE),
        "demo/testing.py": ("demo.testing", Role.LOOSE),
        "demo/_util.py": ("demo._util", LeftOut.PRIVATE),
        "demo/__main__.py": ("demo.__main__", LeftOut.NOT_FOR_USERS),
        "demo/io_benchmark.py": ("demo.io_benchmark", LeftOut.NOT_FOR_USERS),
        "docs/conf.py": ("docs.conf", LeftOut.NOT_FOR_USERS),
        "demo/_vendored/x/_core.abi3.so": ("demo._vendored.x._core", LeftOut.VENDORED),
        "demo/_fast_avx2.abi3.so": ("demo._fast_avx2", LeftOut.FOR_ONE_CPU),
    }
    no_modules = ["demo/libx.so", "demo/plugin.so", "demo.libs/y.so", "demo/a-b.py", "demo/a.b.py"]
    files = dict.fromkeys([*expected, *no_modules], "")
    assert roles(tmp_path, files) == dict(expected.values())


def test_a_plain_so_is_a_module_if_it_has_the_init_function(tmp_path):
    files = {"demo.so": b"\0" * (2 * 1024**2 - 5) + b"PyInit_demo\0", "other.so": b"PyInit_demo\0"}
    assert roles(tmp_path, files) == {"demo": Role.MAIN}


@pytest.mark.parametrize(
    ("project", "files", "main"),
    [
        ("pyyaml", ["yaml/__init__.py", "other.py"], ["yaml"]),
        ("pillow", ["PIL/__init__.py", "tests/__init__.py"], ["PIL"]),
        ("google_auth", ["google/auth/__init__.py", "google/b/__init__.py"], ["google.auth"]),
        ("test_kit", ["test_kit/__init__.py", "other.py"], ["test_kit"]),
        ("backend", ["_native.py"], ["_native"]),
        ("bundle", ["one/__init__.py", "one/a.py", "two.py"], ["one"]),
    ],
)
def test_the_main_module(tmp_path, project, files, main):
    found = roles(tmp_path, dict.fromkeys(files, ""), project)
    assert [name for name, role in found.items() if role is Role.MAIN] == main


def test_entry_points(tmp_path):
    text = "[console_scripts]\r\nRun = a.b : c.d [x]\r\n# note\r\n[hooks]\r\nx:y = a\r\n"
    found = read_subject(make_wheel(tmp_path, {ENTRY_POINTS: text})).entry_points
    assert [(item.label, item.name, item.role, item.is_for_extra) for item in found] == [
        ("the command Run", "a.b:c.d", Role.SCRIPT, True),
        ("the hooks entry x:y", "a:", Role.PLUGIN, False),
    ]


def test_entry_points_that_cannot_be_read_are_not_passed_over(tmp_path):
    (fault,) = read_subject(make_wheel(tmp_path, {ENTRY_POINTS: "a = b"})).unreadable
    assert (fault.rule, fault.severity) == ("entry-point", "error")
