"""What checkpoints follow, when they restore it, and how they report a mismatch."""

import collections
import copy  # noqa: F401 (the cases use it)
import gc
import logging
import tempfile
from typing import Any

import tensorflow as tf

C, D, V = tf.train.Checkpoint, tf.data.Dataset, tf.Variable
Pair = collections.namedtuple("Pair", "x y")
CHECKS = ("assert_nontrivial_match", "assert_existing_objects_matched", "assert_consumed")


class Slotted(tf.Module):
    __slots__ = ("w",)


def module(kind: Any = tf.Module, **attributes: Any) -> Any:
    made = kind()
    for name, value in attributes.items():
        setattr(made, name, value)
    return made


def passes(check: Any) -> bool:
    try:
        check()
    except AssertionError:
        return False
    return True


def restored(
    saved: Any, held: Any, later: str = "", writes: str = "save", reads: str = "restore"
) -> Any:
    """Restores into `m.x`, runs `later`, and gives the values, the checks, and whether it warned."""
    warnings: list[Any] = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = warnings.append
    gc.collect()
    with tempfile.TemporaryDirectory() as folder:
        path = getattr(C(m=module(x=saved)), writes)(f"{folder}/saved")
        tf.get_logger().addHandler(handler)
        m = module(x=held)
        status = getattr(C(m=m), reads)(path)
        exec(later, globals(), {"m": m, "held": held, "status": status, "path": path})
        found = [float(v) for v in m.variables], [passes(getattr(status, x)) for x in CHECKS]
    del m, held, status
    gc.collect()
    tf.get_logger().removeHandler(handler)
    return found, bool(warnings)


def resumed(make: Any, count: int, iterate: Any = iter) -> Any:
    """The elements of a new iterator, after a restore of one that had given `count`."""
    first, second = iterate(make()), iterate(make())
    for _ in range(count):
        next(first)
    with tempfile.TemporaryDirectory() as folder:
        C(m=module(it=second)).restore(C(m=module(it=first)).save(f"{folder}/a")).assert_consumed()
    return list(second)


def twice(value: Any) -> Any:
    return [value, value]


DIFFERENCES = {
    "restored([V(1.0), V(2.0)], [None, None], 'm.x[:] = [V(0.0), V(0.0)]')": (
        "The original fails on a slice that replaces None."
    ),
    "restored(module(Slotted, w=V(1.0)), module(Slotted, w=V(0.0)))": (
        "The original's `variables` leaves out slots."
    ),
    "restored(twice(V(1.0)), [V(0.0), V(0.0)])": (
        "Here a warning names the variable that is left out."
    ),
}

PROGRAMS = """restored([V(1.0)], [], 'm.x.append(V(0.0))')
restored([V(1.0), V(2.0)], [V(0.0)], 'm.x += [V(0.0)]')
restored([V(1.0), V(2.0)], [], 'm.x.extend([V(0.0), V(0.0)])')
restored([V(1.0), V(2.0)], [None, None], 'm.x[1] = V(0.0)')
restored([V(1.0)], [], 'm.x.append(V(0.0)); assert len(held) == 1')
restored([[V(1.0)]], [], 'm.x.append([]); m.x[0].append(V(0.0))')
restored(([V(1.0)], V(2.0)), ([], V(0.0)), 'm.x[0].append(V(0.0))')
restored(Pair([V(1.0)], V(2.0)), Pair([], V(0.0)), 'm.x.x.append(V(0.0))')
restored(Pair(V(1.0), V(2.0)), (V(0.0), V(0.0)))
restored((V(1.0), V(2.0)), Pair(V(0.0), V(0.0)))
restored({'a': V(1.0)}, {}, 'm.x.update(a=V(0.0))')
restored({'a': [V(1.0)]}, {}, "m.x['a'] = []; m.x['a'].append(V(0.0))")
restored({'a': V(1.0)}, collections.OrderedDict(), "m.x['a'] = V(0.0); m.x.move_to_end('a')")
restored({'a': V(1.0)}, {'a': None}, "m.x['a'] = None; m.x['a'] = V(0.0)")
restored([V(1.0)], None, 'm.x = []; m.x.append(V(0.0))')
restored([V(1.0)], [], 'copy.deepcopy(m.x).append(V(0.0))')
restored(module(w=V(1.0)), module(), 'm.x.w = V(0.0); m.x.w = V(5.0)')
restored(module(w=V(1.0)), module(), 'C(m=m).restore(path); m.x.w = V(0.0)')
restored(module(w=V(1.0)), module(renamed=V(0.0)))
restored(module(w=V(1.0)), module(), 'status.expect_partial()')
restored([V(1.0)], [V(0.0), V(0.0)])
restored([V(1.0), V(2.0)], twice(V(0.0)))
restored(V(1.0), V(0.0), '', 'write', 'restore')
restored(V(1.0), V(0.0), '', 'write', 'read')
restored(V(1.0), V(0.0), '', 'save', 'read')
restored(V(1.0), None, '', 'write', 'read')
restored(iter(D.range(3)), None)
restored(None, iter(D.range(3)))
restored([D.range(3), V(1.0)], [D.range(3), V(0.0)])
restored(iter(D.range(3)), iter(D.range(3).batch(2)))
resumed(lambda: D.range(9), 4)
resumed(lambda: D.range(9).batch(2), 2, D.as_numpy_iterator)
resumed(lambda: D.range(6).shuffle(4, 1).repeat(3), 8)
resumed(lambda: D.range(6).shuffle(4, 1).batch(2).repeat(3).prefetch(2), 4)
resumed(lambda: D.range(5).interleave(D.range, 2, 2, 2).map(lambda x: -x, 2), 3)
resumed(lambda: D.range(5).cache().repeat(2).enumerate(), 7)
resumed(lambda: D.range(5).map(lambda x: tf.random.uniform([])), 1)
resumed(lambda: D.from_generator(lambda: range(3), tf.int32), 1)
bool(C(data=D.range(3), function=tf.function(abs)))""".splitlines()
