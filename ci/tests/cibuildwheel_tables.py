"""Makes up valid [tool.cibuildwheel] tables, for property tests."""

import json

from hypothesis import strategies as st


def _string_or_list(*items):
    lists = st.lists(st.sampled_from(items), max_size=3)
    return lists | lists.map(" ".join)


_PATTERNS = (
    "*",
    "cp311-*",
    "cp3{10,12}-*",
    "cp31[!1]*",
    "*t-*",
    "*_aarch64",
    "*-manylinux*",
    "pp*",
)
_COMMANDS = _string_or_list("make", "pytest {project}", "echo 'a b'")
_ENVIRONMENT = st.sampled_from(["", "A=1", "B=\"$A x\" C='y'"]) | st.dictionaries(
    st.sampled_from("ABC"), st.sampled_from(["", "1", "$A two", "$(echo b)", "it's", 7])
)
_SETTING = st.sampled_from(["", "-Da=1", "two words", "it's"])
_OPTIONS = {
    **dict.fromkeys(["before-all", "before-build", "before-test", "test-command"], _COMMANDS),
    **dict.fromkeys(["environment", "test-environment"], _ENVIRONMENT),
    "config-settings": st.sampled_from(["", "a=1 b='x y' a=2", "flag"])
    | st.dictionaries(st.sampled_from("ab"), _SETTING | st.lists(_SETTING, max_size=2)),
    "test-requires": _string_or_list("pytest", "numpy >=2", "'scipy<2'"),
    "test-sources": _string_or_list("tests", "my data"),
    "test-extras": st.just("a,b") | st.lists(st.sampled_from("ab"), max_size=2),
}
_INHERIT = st.sampled_from(
    ["test-command environment", "before-all; test-requires: prepend"]
) | st.dictionaries(st.sampled_from(list(_OPTIONS)), st.sampled_from(["none", "append", "prepend"]))


def tables():
    options = {**_OPTIONS, "inherit": _INHERIT}
    selectors = dict.fromkeys(["build", "skip", "test-skip"], _string_or_list(*_PATTERNS))
    system = st.fixed_dictionaries({}, optional={**options, **selectors})
    select = st.sampled_from(_PATTERNS) | st.lists(st.sampled_from(_PATTERNS), min_size=1)
    overrides = st.lists(st.fixed_dictionaries({"select": select}, optional=options), max_size=3)
    nested = {"linux": system, "macos": system, "overrides": overrides}
    return st.fixed_dictionaries({}, optional={**options, **selectors, **nested})


def as_toml(table):
    return f"[tool]\ncibuildwheel = {_inline(table)}\n"


def _inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {_inline(item)}' for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return json.dumps(value)
