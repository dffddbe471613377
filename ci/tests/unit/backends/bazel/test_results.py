"""The readers of Bazel's test XML and build events, and the filters, without Bazel."""

import json
import tracemalloc
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfci.backends import test_xml
from tfci.backends.bazel import events, filters


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("xml") / "test.xml"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return test_xml.read_cases(path)[0]

    return read


def test_each_outcome_is_read_from_a_file_with_a_bom_and_crlf(read):
    cases = read(
        '\ufeff<?xml version="1.0"?>\r\n<testsuites><testsuite>\r\n'
        '<testcase classname="a" name="b" time="1.5"><system-out>said</system-out></testcase>\r\n'
        '<testcase name="c" time="nan"><failure>why</failure>other<skipped/></testcase>\r\n'
        '<testcase name="d"><error message="x&#x0A;y">trace</error></testcase>\r\n'
        '<testcase name="e"><skipped message="later"/></testcase>\r\n'
        '<testcase name="f" status="notrun"/></testsuite></testsuites>\r\n'
    )
    assert [(c.name, c.status, c.seconds, c.message) for c in cases] == [
        ("a.b", "passed", 1.5, ""),
        ("c", "failed", 0, "why"),
        ("d", "failed", 0, "x\ny"),
        ("e", "skipped", 0, "later"),
        ("f", "skipped", 0, ""),
    ]


@pytest.mark.parametrize(
    "content",
    [
        '<s><testcase name="a"/><testcase name="b"><fail',
        '<s><testcase name="a"/>',
        '<!DOCTYPE s [<!ENTITY a "b">]><s><testcase name="&a;"/></s>',
        "not XML",
    ],
)
def test_xml_that_breaks_off_cannot_pass(read, content):
    assert read(content)[-1].status == "failed"


def test_empty_or_absent_xml_has_no_cases(read, tmp_path):
    assert read("") == []
    assert test_xml.read_cases(tmp_path / "absent") == test_xml.read_cases(None) == ([], False)


@given(st.binary(max_size=40), st.integers(0, 0x11FFFF), st.integers(1, 30))
def test_no_name_hides_a_later_case(read, raw, code, block):
    name = quoteattr(raw.decode("latin-1")).encode("latin-1")
    message = b"&#%d;&#x%x;&#1;" % (code, code)
    content = b'<s><testcase name=%s/><testcase name="z"><skipped message="%s"/></testcase></s>'
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(test_xml, "_BLOCK", block)
        first, last = read(content % (name, message))
    assert (first.status, last.name, last.status) == ("passed", "z", "skipped")


def test_a_huge_attribute_is_refused_in_little_memory(tmp_path):
    path = tmp_path / "test.xml"
    path.write_text(f'<s><testcase name="{"x" * (64 << 20)}"/></s>')
    tracemalloc.start()
    try:
        (case,), _ = test_xml.read_cases(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "a tag is longer than 8 MB" in case.message
    assert peak < 48 << 20


def test_the_events_of_a_killed_bazel_are_read_as_far_as_they_go(tmp_path):
    path = tmp_path / "events.json"
    assert events.read(path) == events.Build()
    started = {
        "id": {"targetConfigured": {"label": "@@//a:Ã©"}},
        "configured": {"testSize": "SMALL"},
    }
    path.write_text(json.dumps(started) + '\n{"id":{"testSumm')
    build = events.read(path)
    assert [(t.label, t.is_test, t.status) for t in build.targets.values()] == [("//a:é", True, "")]
    assert not build.succeeded


@pytest.mark.parametrize("quoted", ["caf%C3%A9", "caf%C3%83%C2%A9"])
def test_a_file_is_found_however_the_version_quotes_its_name(tmp_path, quoted):
    result = {"testActionOutput": [{"name": "test.xml", "uri": f"file:///{quoted}/test.xml"}]}
    event = {"id": {"testResult": {"label": "//:t"}}, "testResult": result}
    (tmp_path / "events.json").write_text(json.dumps(event) + "\n")
    (attempt,) = events.read(tmp_path / "events.json").targets["//:t"].attempts
    assert str(attempt.xml) == "/café/test.xml"


def read_filters(*words, rc=(), expansion=(), config="suite"):
    options = [*rc]
    for word in filters.marked([*words, *filters.NO_FILTERS]):
        options += [word, *(expansion if word == "--config=suite" else [])]
    return filters.read_filters(options, config=config, python="3.12")


def passes(found, *tags, size="small"):
    """A model of Bazel's filters. integration/test_suite.py asks the real one."""

    def lets_through(each):
        words = {"tag": set(tags), "size": {size}}[each.kind]
        is_excluded = any(f"-{word}" in each.items for word in words)
        return not is_excluded and (not each.wanted or words & set(each.wanted))

    return all(map(lets_through, found))


def test_a_config_replaces_the_plain_lines_of_the_rc_file():
    rc, wide = ["--test_size_filters=small"], "--test_size_filters=small,large"
    assert passes(read_filters("--config=suite", rc=rc, expansion=[wide]), size="large")
    assert not passes(read_filters("--config=suite", wide, rc=rc), size="large")
    assert passes(read_filters(wide, rc=rc, config=""), size="large")


def test_only_the_selected_pythons_tag_applies_unless_another_is_typed():
    fixed = ["--test_tag_filters=-no_oss_py39,-no_oss_py310"]
    found = read_filters("--config=suite", "--test_tag_filters=-no_oss_py39", expansion=fixed)
    assert [passes(found, f"no_oss_py3{n}") for n in (9, 10, 12)] == [False, True, False]
    assert passes(read_filters(config=""), "no_oss_py312")


def test_a_tests_own_argument_is_no_filter():
    words = ["--test_arg", "--config=x"]
    assert filters.marked(words) == words


TAG_LISTS = st.lists(st.sampled_from(["a", "b", "+c", "-a", "-b", "-c", "manual"]), max_size=3)


@given(st.lists(TAG_LISTS, max_size=3), st.sets(st.sampled_from("abc")))
def test_one_merged_flag_selects_what_all_filters_do(lists, tags):
    found = [filters.Filter("tag", tuple(items), "given") for items in lists]
    merged = filters.as_tag_filter(found)
    if merged is None:
        assert sum(bool({"a", "b", "+c"} & set(items)) for items in lists) > 1
    else:
        one = read_filters(f"--test_tag_filters={merged}", config="")
        assert passes(one, *tags) == passes(found, *tags)
