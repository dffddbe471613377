"""Containers that change after a restore, and the report of what did not match."""

import collections
import copy
import gc
import pickle

import pytest

import tensorflow as tf

Checkpoint, V = tf.train.Checkpoint, tf.Variable
Pair = collections.namedtuple("Pair", "x y")


@pytest.fixture
def restore(tmp_path, caplog):
    """Returns a checkpoint whose `x` is `held`, after a restore of one whose `x` was `saved`."""
    gc.collect()  # The restores of other tests warn now.
    caplog.clear()

    def run(saved, held):
        checkpoint = Checkpoint(x=held)
        return checkpoint, checkpoint.restore(Checkpoint(x=saved).save(tmp_path / "saved"))

    return run


@pytest.mark.parametrize(
    ("saved", "held", "change"),
    [
        ("[one]", "[]", "c.x.append(new)"),
        ("[one]", "[]", "c.x.insert(0, new)"),
        ("[one]", "[]", "c.x += [new]"),
        ("[one]", "[None]", "c.x[-1] = new"),
        ("[one]", "[None]", "c.x[:] = [new]"),
        ("[one]", "[]", "held.append(new); c.x[0]"),
        ("[[one]]", "[]", "c.x.append([]); c.x[0].append(new)"),
        ("(([one],),)", "(([],),)", "c.x[0][0].append(new)"),
        ("Pair([one], 2)", "Pair([], 2)", "c.x.x.append(new)"),
        ("2 * [[one]]", "2 * [[]]", "c.x[1].append(new); assert c.x[0] is c.x[1]"),
        ("{'a': one}", "{}", "c.x |= {'a': new}"),
        ("{'a': one}", "{}", "c.x['a'] = None; c.x.update(a=new)"),
        ("{'a': [one]}", "{}", "c.x.setdefault('a', []).append(new)"),
        ("{'a': one}", "collections.OrderedDict()", "c.x['a'] = new; c.x.move_to_end('a')"),
        ("{'a': [one]}", "collections.defaultdict(list)", "c.x['a'].append(new)"),
        ("{'a': ([one],)}", "{}", "c.x['a'] = ([],); c.x['a'][0].append(new)"),
    ],
)
def test_a_variable_is_restored_however_it_enters_its_container(restore, saved, held, change):
    names = {**globals(), "one": V(1), "new": V(0)}
    names["held"] = eval(held, names)
    names["c"], status = restore(eval(saved, names), names["held"])
    exec(change, names)
    assert names["new"] == 1
    status.assert_consumed()


@pytest.mark.parametrize("held", [[7], {"b": 7}, collections.OrderedDict(b=7)])
def test_a_waiting_container_is_still_the_same_container(restore, held):
    checkpoint, status = restore({"1": V(1)}, held)
    status.expect_partial()
    for make in copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x)):
        assert (type(make(checkpoint.x)), make(checkpoint.x)) == (type(held), held)
    assert tf.nest.map_structure(abs, checkpoint.x) == checkpoint.x == held
    checkpoint.x.clear()
    assert (len(held), isinstance(checkpoint.x, type(held))) == (0, True)


def test_a_named_tuple_and_a_plain_one_match(restore):
    assert restore(Pair(V(1), V(2)), (V(0), V(0)))[0].x == (1, 2)
    assert restore((V(1), V(2)), Pair(V(0), V(0)))[0].x == (1, 2)


def test_slots_are_followed(restore):
    class Slotted(tf.Module):
        __slots__ = ("w",)

        def __init__(self, value):
            self.w = V(value)

    assert restore(Slotted(1), Slotted(0))[0].x.variables == (1,)


def test_an_earlier_restore_never_undoes_a_later_one(tmp_path):
    first, second = (Checkpoint(v=V(n)).write(tmp_path / str(n)) for n in (1, 2))
    waiting, variable = Checkpoint(), V(0)
    status = waiting.read(first)
    Checkpoint(v=variable).read(second)
    waiting.v = variable
    assert variable == 2
    status.assert_consumed()


def test_unused_values_are_named_when_the_restore_is_dropped(restore, caplog):
    checkpoint = restore({"kernel": V(1), "bias": V(2)}, {"bias": V(0), "renamed": V(0)})[0]
    gc.collect()
    assert not caplog.text  # The kernel may still come.
    del checkpoint
    gc.collect()
    assert "x/kernel" in caplog.text
    assert "bias" not in caplog.text


def test_there_is_no_warning_if_values_are_used_later_or_expected_to_stay(restore, caplog):
    restore([V(1)], [])[1].expect_partial()
    restore([V(1)], [])[0].x.append(V(0))
    gc.collect()
    assert not caplog.text


def test_two_variables_in_the_places_of_one_are_reported(restore, caplog):
    checkpoint, status = restore(2 * [V(1)], [V(0), V(0)])
    assert checkpoint.x == [1, 0]
    assert "Inconsistent references" in caplog.text
    with pytest.raises(AssertionError, match=r"no value for x\.1"):
        status.assert_existing_objects_matched()
