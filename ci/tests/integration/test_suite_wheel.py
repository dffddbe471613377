"""The wheel's tests are filtered like any suite, in one call of Bazel while nothing changes."""

import pytest

pytestmark = pytest.mark.bazel

TAGGED = """
[
    pytest_test(name = tag, size = "small", srcs = ["tests/add_test.py"], tags = [tag])
    for tag in ["no_oss_py310", "no_oss_py311"]
]
"""


def test_the_wheels_filters_fit_the_python_and_follow_an_imported_rc_file(tiny):
    def run(*arguments):
        result = tiny.tfci("wheel", *arguments).expect(0)
        labels = [test["label"] for test in result.record["tests"]]
        return labels, len(result.step("tests")["commands"])

    tiny.append("BUILD", TAGGED)
    rc = (tiny.root / ".bazelrc").read_text()
    tiny.write(".bazelrc", rc.replace("--test_tag_filters=wheel_test", "--config=more"))
    tiny.append(".bazelrc", "import %workspace%/more.rc\n")
    line = "test:more --test_tag_filters=wheel_test,-no_oss_py310\n"
    tiny.write("more.rc", line)
    both = ["//:add_test.wheel", "//:no_oss_py310.wheel"]
    assert run() == (both, 4)
    assert run() == (both, 1)
    tiny.write("more.rc", line.replace("wheel_test,", "wheel_test,-slow,"))
    tiny.write("BUILD", (tiny.root / "BUILD").read_text().replace("[tag]", '[tag, "slow"]'))
    assert run() == (both[:1], 5)


def test_the_wheel_cannot_use_a_package_of_the_lock_that_it_does_not_declare(tiny):
    tiny.append("tiny/__init__.py", "\ndef mean():\n    import numpy\n")
    tiny.append("tests/add_test.py", "\ndef test_mean():\n    import numpy\n    tiny.mean()\n")
    tiny.tfci("wheel").expect(1, "The wheel does not declare numpy, which tiny/__init__.py")
