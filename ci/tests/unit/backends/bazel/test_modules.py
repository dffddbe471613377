"""Which modules tfci provides. A stand-in must never hide one that the project asked for."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfci.backends.bazel import module_file
from tfci.backends.bazel.modules import Modules, uses_glue
from tfci.base.errors import UsageError

TFCI = 'bazel_dep(name = "tfci")\n'
ASKS = TFCI + 'bazel_dep(name = "rules_cc")\n'
OWN = 'local_path_override(module_name = "{}", path = "own")\n'


def modules(root, text, *options, own=""):
    (root / "MODULE.bazel").write_bytes(text.encode())
    (root / "own").mkdir(exist_ok=True)
    (root / "own" / "MODULE.bazel").write_text(own)
    return Modules.of(root, options)


def overridden(found):
    found.check(8)
    options = found.options(Path("/glue"), 8)
    return {each.split("=")[1] for each in options if each.startswith("--override_module=")}


@pytest.mark.parametrize("text", [TFCI, ASKS, "\ufeff" + ASKS.replace("\n", "\r\n")])
def test_a_project_that_names_no_release_needs_no_registry(tmp_path, text):
    found = modules(tmp_path, text)
    assert {"tfci", "platforms", "rules_cc", "rules_java", "rules_python"} <= overridden(found)
    assert "--registry=file:///glue/stand_ins" in found.options(Path("/glue"), 8)
    assert uses_glue(tmp_path)


def test_a_workspace_with_rules_of_its_own_may_ask_too(tmp_path):
    names = overridden(modules(tmp_path, 'bazel_dep(name = "platforms")'))
    assert "platforms" in names
    assert "tfci" not in names
    assert not uses_glue(tmp_path)


@pytest.mark.parametrize(
    "text", ["", '# bazel_dep(name = "tfci")', 'bazel_dep(name = "rules_cc", version = "1")', "(("]
)
def test_a_project_that_asks_for_nothing_gets_no_option(tmp_path, text):
    assert modules(tmp_path, text).options(Path("/glue"), 8) == []


NEEDS_A_REGISTRY = [
    ('bazel_dep(name = "zlib", version = "1.3")', [], "", "it asks for zlib 1.3"),
    ('V = "1"\nbazel_dep(name = "platforms", version = V)', [], "", "a computed value"),
    ('[bazel_dep(name = n, version = "1") for n in ["a"]]', [], "", "a computed value"),
    ('bazel_dep(name = "zlib")', [], "", "it asks for zlib"),
    ('git_override(module_name = "a", remote = "r")', [], "", "it downloads a"),
    ('single_version_override(module_name = "zlib", version = "1")', [], "", "it downloads zlib"),
    (OWN.format("a"), [], 'bazel_dep(name = "zlib", version = "1")', "a asks for zlib 1"),
    ('include("//own:MODULE.bazel")', [], 'bazel_dep(name = "b", version = "2")', "b 2"),
    ("", ["--registry=file:///ours"], "", "--registry"),
    ("", ["--vendor_dir=vendor"], "", "--vendor_dir"),
]


@pytest.mark.parametrize(("text", "options", "own", "reason"), NEEDS_A_REGISTRY)
def test_a_project_that_uses_a_registry_gets_no_stand_in(tmp_path, text, options, own, reason):
    found = modules(tmp_path, TFCI + text, *options, own=own)
    assert found.options(Path("/glue"), 8) == ["--override_module=tfci=/glue"]
    with pytest.raises(UsageError, match=reason) as refusal:
        modules(tmp_path, ASKS + text, *options, own=own).check(8)
    assert 'bazel_dep(name = "rules_cc", version = "0.2.14")' in refusal.value.hint


@pytest.mark.parametrize(
    ("text", "options"),
    [(OWN.format("rules_cc"), []), ("", ["--override_module=rules_cc=%workspace%/own"])],
)
def test_a_module_from_a_folder_is_kept_beside_the_other_stand_ins(tmp_path, text, options):
    tests_need = 'bazel_dep(name = "stardoc", version = "1", dev_dependency = True)'
    names = overridden(modules(tmp_path, ASKS + text, *options, own=tests_need))
    assert "rules_python" in names
    assert "rules_cc" not in names


def test_bazel_9_gets_stand_ins_but_not_for_our_rules(tmp_path):
    modules(tmp_path, 'bazel_dep(name = "platforms")').check(9)
    modules(tmp_path, ASKS + OWN.format("rules_cc")).check(9)
    with pytest.raises(UsageError, match=r"Bazel 9 has no C\+\+ rules"):
        modules(tmp_path, ASKS).check(9)


def test_a_module_from_a_folder_may_depend_on_the_project(tmp_path):
    text = 'module(name = "top")\n' + ASKS + OWN.format("a")
    assert "rules_cc" in overridden(modules(tmp_path, text, own='bazel_dep(name = "top")'))


def test_a_project_may_bring_its_own_copy_of_our_rules(tmp_path):
    assert "tfci" not in overridden(modules(tmp_path, ASKS + OWN.format("tfci")))


def test_the_settings_and_the_rc_files_are_heeded(fresh):
    fresh.append(".bazelrc", "common:mirror --registry file:///ours\n")
    fresh.tfci("wheel", "--dry-run").expect(0)
    refused = fresh.tfci("wheel", "--dry-run", "--", "--config=mirror")
    refused.expect(2, "Bazel is given --registry", "Give each a version")


@given(st.text(), st.from_regex(r"[a-z][a-z_]{0,9}", fullmatch=True), st.sampled_from(["", "1.0"]))
def test_any_text_is_read_and_a_comment_changes_nothing(tmp_path_factory, noise, name, version):
    root = tmp_path_factory.mktemp("module")
    (root / "MODULE.bazel").write_bytes(noise.encode())
    module_file.read(root, is_root=True)
    comment = "".join(filter(str.isprintable, noise))
    text = f"bazel_dep( # {comment}\n  version = {version!r},\n  name = {name!r},\n)\n"
    (root / "MODULE.bazel").write_bytes(text.encode())
    assert module_file.read(root, is_root=True).versions == {name: version}
