"""A result is reused only while its step, its inputs and its files are what they were."""

from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfci.base.errors import CheckError, MachineError
from tfci.base.findings import Finding
from tfci.engine.graph import Output
from tfci.engine.keys import InputFile, key_of
from tfci.engine.plan import Plan
from tfci.engine.step import Reuse, Step, Work
from tfci.engine.store import Blob, Folder, Store
from unit.engine.running import run


@dataclass(frozen=True)
class Write(Step[Blob]):
    text: str

    def run(self, work: Work) -> Blob:
        (work.scratch / "file").write_text(self.text.strip())
        work.account.note = "wrote planted-token"
        work.report([Finding(rule="odd", message="It is odd.", severity="warning")])
        return work.keep(work.scratch / "file")


@dataclass(frozen=True)
class Read(Step[str]):
    source: Output[Blob]

    def run(self, work: Work) -> str:
        return work.take(work[self.source]).read_text()


def write_and_read(folder, text="content", **options):
    plan = Plan("test")
    read = plan.lane().add("read", "", Read(plan.lane().add("write", "", Write(text))))
    done = run(plan, folder, **options)
    assert done.shared.results[read] == text.strip()
    return done


def statuses(done):
    return list(done.steps.values())


def test_many_results_of_a_step_are_kept_with_what_it_said(tmp_path):
    assert statuses(write_and_read(tmp_path, "one")) == ["passed", "passed"]
    assert statuses(write_and_read(tmp_path, "two")) == ["passed", "passed"]
    done = write_and_read(tmp_path, "one")
    assert statuses(done) == ["cached", "cached"]
    record = done.shared.record.steps[0]
    assert (record.note, record.findings[0].rule) == ("wrote ***", "odd")
    assert statuses(write_and_read(tmp_path, "one", force=True)) == ["passed", "passed"]


def test_a_step_whose_input_came_out_the_same_is_reused(tmp_path):
    write_and_read(tmp_path, "same")
    assert statuses(write_and_read(tmp_path, "same  ")) == ["passed", "cached"]


@pytest.mark.parametrize("hand_out", [Store.copy_out, Store.link_out])
def test_a_file_that_is_damaged_during_the_run_reaches_no_step(tmp_path, hand_out):
    store = Store(tmp_path / "store")
    (tmp_path / "file").write_text("content")
    blob = store.keep(tmp_path / "file", "file")
    hand_out(store, blob, tmp_path / "first")
    assert (tmp_path / "first").read_text() == "content"
    store.peek(blob.sha256).write_text("another")
    with pytest.raises(MachineError, match="was damaged"):
        hand_out(store, blob, tmp_path / "second")


def test_the_store_can_be_carried_to_another_place(tmp_path):
    write_and_read(tmp_path / "here")
    (tmp_path / "here").rename(tmp_path / "there")
    assert statuses(write_and_read(tmp_path / "there")) == ["cached", "cached"]


@settings(max_examples=60)
@given(st.data())
def test_any_damage_to_any_file_of_the_store_is_noticed_and_mended(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("damage")
    write_and_read(folder)
    files = sorted(path for path in (folder / "store").rglob("*") if path.is_file())
    victim, other = data.draw(st.permutations(files))[:2]
    content = bytearray(victim.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    damage = data.draw(st.sampled_from(["flip", "cut", "swap", "delete"]))
    content[place] ^= data.draw(st.integers(1, 255))
    victim.write_bytes({"cut": content[:place], "swap": other.read_bytes()}.get(damage, content))
    if damage == "delete":
        victim.unlink()
    assert "passed" in statuses(write_and_read(folder))
    assert statuses(write_and_read(folder)) == ["cached", "cached"]


@dataclass(frozen=True)
class Judge(Step[None]):
    """It reads a second file behind the key's back, as a flaky test might."""

    declared: InputFile
    hidden: Path

    def run(self, work: Work) -> None:
        order = self.hidden.read_text()
        if order == "fail":
            raise CheckError("It failed.")
        if order == "edit":
            self.declared.path.write_text("edited meanwhile")


def judge(folder, order, **options):
    (folder / "hidden").write_text(order)
    plan = Plan("test")
    plan.lane().add("judge", "", Judge(InputFile(folder / "input"), folder / "hidden"))
    return run(plan, folder, **options).steps["judge"]


def test_an_input_file_counts_by_its_content_or_its_absence(tmp_path):
    assert [judge(tmp_path, "pass"), judge(tmp_path, "pass")] == ["passed", "cached"]
    for text in ("", "a"):
        (tmp_path / "input").write_text(text)
        assert [judge(tmp_path, "pass"), judge(tmp_path, "pass")] == ["passed", "cached"]


def test_a_result_is_not_kept_if_its_input_changed_while_it_ran(tmp_path):
    (tmp_path / "input").write_text("original")
    assert judge(tmp_path, "edit") == "passed"
    (tmp_path / "input").write_text("original")
    assert judge(tmp_path, "pass") == "passed"


def test_a_failure_is_never_kept_and_takes_the_earlier_pass_with_it(tmp_path):
    assert judge(tmp_path, "pass") == "passed"
    assert judge(tmp_path, "fail", force=True) == "failed"
    assert judge(tmp_path, "fail") == "failed"


@dataclass(frozen=True)
class Fill(Step[Folder]):
    folder: Path

    def run(self, work: Work) -> Folder:
        self.folder.mkdir(exist_ok=True)
        (self.folder / "a.py").write_text("a = 1")
        return Folder.of(self.folder)


def test_a_folder_that_was_edited_is_made_again(tmp_path):
    plan = Plan("test")
    plan.lane().add("fill", "", Fill(tmp_path / "venv"))
    assert [run(plan, tmp_path).steps["fill"] for _ in range(2)] == ["passed", "cached"]
    (tmp_path / "venv" / "a.py").write_text("a = 2")
    assert run(plan, tmp_path).steps["fill"] == "passed"


@dataclass(frozen=True)
class Download(Step[str]):
    reuse = Reuse.ALWAYS
    counter: Path

    def run(self, work: Work) -> str:
        with self.counter.open("a") as stream:
            stream.write("x")
        return "data"


@dataclass(frozen=True)
class Use(Step[str]):
    counter: Path
    word: str

    def run(self, work: Work) -> str:
        return work.include(Download(self.counter)) + self.word


def test_an_included_download_outlives_changes_to_the_rest_and_force(tmp_path):
    for word in ("one", "two"):
        plan = Plan("test")
        output = plan.lane().add("use", "", Use(tmp_path / "counter", word))
        assert run(plan, tmp_path, force=True).shared.results[output] == f"data{word}"
    assert (tmp_path / "counter").read_text() == "x"


@dataclass(frozen=True)
class Peek(Step[str]):
    def run(self, work: Work) -> str:
        return work.run.record.id


def test_a_step_that_may_be_reused_cannot_see_the_run(tmp_path):
    plan = Plan("test")
    plan.lane().add("peek", "", Peek())
    with pytest.raises(AssertionError, match="must not depend on the run"):
        run(plan, tmp_path)


PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.text("a1'", max_size=2) | st.just(Path("a")),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("a", max_size=1), inner),
    max_leaves=4,
)


@settings(max_examples=300)
@given(PLAIN, PLAIN)
def test_values_that_differ_have_keys_that_differ(first, second):
    assert (key_of(first, {}) == key_of(second, {})) == (repr(first) == repr(second))
