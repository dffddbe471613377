"""Each kind of state passes through a branch or loop on a tensor as it does in Python."""

import collections
import dataclasses
import inspect
import types

import numpy as np
import pytest

import tensorflow as tf

CARRIED = []
SIGN = ROUNDS = 0


def carried(program):
    CARRIED.append(program)
    return program


class Counter:
    def __init__(self):
        self.count = 0

    def add(self, amount):
        self.count += amount


@carried
def items_in_a_branch(n):
    table, row = {"k": n, "inner": {"k": 1}}, [n, 7]
    if n > 1:
        table["k"] = table["inner"]["k"] = 100
        row[0], row[-1] = row[1], 200
    return table["k"], table["inner"]["k"], *row


@carried
def items_in_a_loop(n):
    totals, row = {"rounds": 0}, [0, 1]
    for i in range(n):
        totals["rounds"] = totals["rounds"] + 1
        row[0], row[1] = row[1], row[0] + row[1] + i
    return totals["rounds"], *row


@carried
def an_item_in_the_test_of_a_loop(n):
    state, total = {"i": 0}, 0
    while state["i"] < n:
        state["i"] += 1
        total += 10
    return total, state["i"]


@carried
def items_whose_keys_are_computed(n):
    table = {"a": 0, "b": 1}
    for _ in range(n):
        for key in table:
            table[key] += 2
    return table["a"], table["b"]


@carried
def an_item_that_both_sides_add(n):
    table = {}
    if n > 1:
        table["new"] = 1
    else:
        table["new"] = n
    return [table["new"]]


@carried
def items_of_a_defaultdict_and_a_counter(n):
    sums, counts = collections.defaultdict(int), collections.Counter()
    for i in range(n):
        sums["all"] += i
        if i > 0:
            counts["positive"] += 1
    return sums["all"], counts["positive"]


@carried
def attributes(n):
    box = types.SimpleNamespace(side=0, inner=Counter())
    if n > 1:
        box.side = 1
    else:
        box.side = 2
    while box.inner.count < n:
        box.inner.count += 2
    return box.side, box.inner.count


@dataclasses.dataclass(slots=True)
class Point:
    x: int


@carried
def slots(n):
    point = Point(1)
    for _ in range(n):
        point.x *= 2
    return [point.x]


class Doubler:
    def __init__(self):
        self.stored = 2

    @property
    def whole(self):
        return self.stored

    @whole.setter
    def whole(self, value):
        self.stored = value

    @property
    def half(self):
        return self.stored // 2

    @half.setter
    def half(self, value):
        self.stored = value * 2


@carried
def a_property(n):
    box = Doubler()
    if n > 1:
        box.whole = 5
    for _ in range(n):
        box.whole += 1
    return box.half, box.stored


@carried
def writes_by_a_method_an_alias_and_a_builtin(n):
    counter, table, row = Counter(), {"a": 0, "b": 0}, [1, 2]
    alias = table
    for i in range(n):
        counter.add(2)
        alias["a"] += 1
        if i > 0:
            table.update(b=5)
            row.reverse()
    return counter.count, table["a"], table["b"], *row


@carried
def a_flag_that_a_call_sets(n):
    def mark(box):
        box.seen = True

    box = types.SimpleNamespace(seen=False)
    if n > 1:
        mark(box)
    return [box.seen]


@carried
def an_object_that_a_call_makes(n):
    def step(counter):
        counter.add(1)
        return counter

    counter = step(Counter())
    for _ in range(n):
        counter = step(counter)
    return [counter.count]


@carried
def global_variables(n):
    global SIGN, ROUNDS
    SIGN, ROUNDS = -1, 0
    if n > 1:
        SIGN = 1
    for _ in range(n):
        ROUNDS += 1
    return SIGN, ROUNDS


@carried
def nonlocal_variables(n):
    sign, rounds = -1, 0

    def count():
        nonlocal rounds
        rounds += 1

    def update():
        nonlocal sign
        if n > 1:
            sign = 1
        for _ in range(n):
            count()

    update()
    return sign, rounds


@carried
def first_set_in_a_loop(n):
    for i in range(n + 1):
        last = i * 10
    return last, i


@carried
def none_before_a_loop(n):
    best = None
    for i in range(n + 1):
        best = i if best is None else best * 2 + i
    return [best]


@carried
def a_closure_that_is_called_after_the_loop(n):
    total = 0
    readers = [lambda: total]
    for i in range(n):
        total = i
    return [readers[0]()]


@carried
def an_assignment_expression(n):
    steps = 0
    while (n := n - 1) > 0:
        steps += 1
    return steps, n


@carried
def a_list_that_both_sides_extend(n):
    row = [n]
    if n > 1:
        row.append(1)
    else:
        row += [2]
    return row


@carried
def an_exception_that_is_caught_within(n):
    if n > 1:
        try:
            raise KeyError
        except KeyError:
            n = 7
    return [n]


@carried
def variables_with_the_names_of_builtins(n, eval=True):
    vars = [1]
    if n > 1 and eval:
        n += vars[0]
    return [n]


@carried
def a_loop_that_a_call_hides_from_a_branch(n):
    row = [1, 2]

    def double():
        for _ in range(n):
            row[0] *= 2

    if n > 1:
        double()
        row.reverse()
    return row


@carried
def a_temporary_of_another_type(n):
    total = 0
    temporary = 1.5
    if n > 1:
        temporary = "text"
    for i in range(n):
        temporary = [i, i]
        total += temporary[1]
    return [total]


@pytest.mark.parametrize("program", CARRIED)
def test_one_graph_gives_what_python_does(program):
    graph = tf.function(program).get_concrete_function(tf.TensorSpec([], tf.int32))
    for n in 0, 1, 2, 5:
        assert [int(x) for x in graph(tf.constant(n))] == list(program(n))


def test_an_attribute_of_self_follows_the_path_that_runs():
    class Model:
        @tf.function
        def rounds(self, n):
            self.count = 0
            for _ in tf.range(n):
                self.count += 1
            return self.count

    model = Model()
    assert [int(model.rounds(tf.constant(n))) for n in (4, 0, 2)] == [4, 0, 2]


def test_gradients_pass_through_items():
    @tf.function
    def power(x, n):
        state = {"y": 1.0}
        for _ in tf.range(n):
            state["y"] *= x
        return state["y"]

    x = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        y = power(x, tf.constant(3))
    assert (y, tape.gradient(y, x)) == (8, 12)


def test_a_layer_may_build_itself_in_a_loop():
    class Scale(tf.Module):
        built = False

        def __call__(self, x):
            if not self.built:
                self.weight, self.built = tf.Variable(2.0), True
            return x * self.weight

    layer = Scale()

    @tf.function
    def repeat(x, n):
        for _ in tf.range(n):
            x = layer(x)
        return x

    assert repeat(tf.constant(1.0), tf.constant(3)) == 8
    assert layer.built is True
    assert len(layer.variables) == 1


def an_item_on_one_side(n):
    table = {}
    if n > 1:  # here
        table["k"] = n
    return table.get("k", 0)


def an_item_of_two_types(n):
    table = {"k": 1}
    if n > 1:  # here
        table["k"] = tf.constant("text")
    return table["k"]


def a_list_that_one_side_extends(n):
    row = []
    if n > 1:  # here
        row.append(n)
    return len(row)


def a_list_that_a_loop_extends(n):
    row = []
    while n > 0:  # here
        row.append(1)
        n -= 1
    return len(row)


def a_set(n):
    seen = set()
    if n > 1:  # here
        seen.add(1)
    return len(seen)


def an_array(n):
    counts = np.zeros(2)
    for _ in range(n):  # here
        counts[0] += 1
    return counts


def an_iterator(n):
    numbers, total = iter([1, 2, 3, 4]), 0
    for _ in range(n):  # here
        total += next(numbers)
    return total


def an_object_on_each_side(n):
    counter = Counter()
    if n > 1:  # here
        counter = Counter()
    return counter.count


def a_property_that_computes(n):
    box = Doubler()
    if n > 1:  # here
        box.half = 5
    return box.stored


def an_exception_that_is_caught_outside(n):
    try:
        if n > 1:  # here
            raise KeyError
    except KeyError:
        return 1
    return 0


def a_condition_of_two_elements(n):
    if tf.stack([n, -n]) > 0:  # here
        n += 1
    return n


def a_break_that_leaves_items_in_an_iterator(n):
    numbers = iter([1, 2, 3, 4, 5])
    for number in numbers:  # here
        if number > n:
            break
    return next(numbers, 0)


def a_limit_on_a_loop_that_python_starts(n):
    i = 0
    while i < 9:  # here
        tf.autograph.experimental.set_loop_options(maximum_iterations=n)
        i = tf.add(i, 1)
    return i


def a_shape_that_grows(n):
    row = tf.zeros([1])
    for _ in range(n):  # here
        row = tf.concat([row, row], 0)
    return row


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (an_item_on_one_side, r"table\['k'\].*one side only"),
        (an_item_of_two_types, r"table\['k'\].*string"),
        (a_list_that_one_side_extends, r"\[0\].*one side only"),
        (a_list_that_a_loop_extends, "TensorArray"),
        (a_set, "set that is changed in place"),
        (an_array, "ndarray that is changed in place"),
        (an_iterator, "iterator"),
        (an_object_on_each_side, "`counter`"),
        (a_property_that_computes, "`box.half`.*plain attribute"),
        (an_exception_that_is_caught_outside, "KeyError"),
        (a_condition_of_two_elements, "one element"),
        (a_break_that_leaves_items_in_an_iterator, "iterator"),
        (a_limit_on_a_loop_that_python_starts, "maximum_iterations"),
        (a_shape_that_grows, "`row`.*shape_invariants"),
    ],
)
def test_what_cannot_be_carried_is_an_error_with_the_line(program, words):
    lines, first = inspect.getsourcelines(program)
    (line,) = (first + i for i, text in enumerate(lines) if "# here" in text)
    with pytest.raises((TypeError, ValueError), match=f'state_test.py", line {line}: .*{words}'):
        tf.function(program)(tf.constant(3))
    assert tf.executing_eagerly()


def test_a_condition_of_unknown_shape_is_checked_when_it_runs():
    sign = tf.function(lambda x: 1 if x > 0 else -1, input_signature=[tf.TensorSpec(None)])
    assert sign([[-2.0]]) == -1
    with pytest.raises(tf.errors.InvalidArgumentError):
        sign([-2.0, -3.0])


def test_a_loop_with_no_round_cannot_give_a_variable_its_first_value():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"line \d+: the loop ran no round"):
        tf.function(first_set_in_a_loop)(tf.constant(-1))
