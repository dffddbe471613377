"""Graphs with the control flow and the variables of TensorFlow 1."""

import pytest

import tensorflow as tf

v1 = tf.compat.v1

CHOICE = """
positive = Greater x zero
switch = Switch x positive
half = Div switch:1 two
negated = Neg switch:0
y = Merge half negated
"""
LOOP = """
enter = Enter x
factor = Enter two
limit = Enter hundred
merge = Merge enter next
less = Less merge limit
condition = LoopCond less
switch = Switch merge condition
doubled = Mul switch:1 factor
next = NextIteration doubled
y = Exit switch
"""
COUNTER = """
count = VariableV2
start = Assign count zero
positive = Greater x zero
reference = RefSwitch count positive
switch = Switch x positive
added = AssignAdd reference:1 switch:1
y = Merge reference:0 added
"""


def graph_of(text):
    """Each line is `NAME = OP INPUT...`. They may read x and three constants."""
    with tf.Graph().as_default() as graph:
        v1.placeholder(tf.float32, [], "x")
        for name, value in {"zero": 0.0, "two": 2.0, "hundred": 100.0}.items():
            tf.constant(value, name=name)
    graph_def = graph.as_graph_def()
    for name, _, op, *inputs in map(str.split, text.strip().splitlines()):
        node = graph_def.node.add(name=name, op=op, input=inputs)
        if op == "VariableV2":
            node.attr["dtype"].type = tf.float32.as_datatype_enum
            node.attr["shape"].shape.SetInParent()
    return graph_def


def run(text, values, first=()):
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph_of(text), name="")
        session.run(list(first))
        return [session.run("y:0", {"x:0": value}) for value in values]


def test_a_branch_and_a_loop_run():
    assert run(CHOICE, [6, -5]) == [3, 5]
    assert run(LOOP, [3, 200]) == [192, 200]


def test_only_the_branch_that_is_taken_changes_a_variable():
    assert run(COUNTER, [3, -1, 4], first=["start"]) == [3, 3, 7]


def test_a_reference_is_read_when_its_consumer_runs():
    text = "v = VariableV2\nstart = Assign v zero\nset = Assign v x\ny = Mul v two ^set"
    assert run(text, [3, 5], first=["start"]) == [6, 10]


def test_a_loop_is_imported_into_a_function_and_has_a_gradient():
    function = tf.function(lambda x: tf.import_graph_def(graph_of(LOOP), {"x:0": x}, ["y:0"])[0])
    x = tf.constant(3.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    assert (float(y), float(tape.gradient(y, x))) == (192, 64)


def test_what_was_imported_is_exported_again():
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_of(CHOICE), name="")
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph.as_graph_def(), name="")
        assert session.run("y:0", {"x:0": -5}) == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y = Merge x x", "'y' is in no branch or loop"),
        (CHOICE + "mixed = AddV2 half negated", "'mixed' has inputs from different branches"),
        (CHOICE + "z = Merge half half", "'z' needs one input from each branch"),
        (CHOICE + "p = Less x two\ns = Switch x p\nz = Merge half s:0", "several conditions"),
        (LOOP.replace("Exit switch", "Exit doubled"), "'y' must follow a Switch"),
        (LOOP.replace("Switch merge condition", "Switch merge"), "too few inputs"),
        ("y = Assign x two", "node 'y': its first input is no variable"),
        ("y = TensorArrayReadV3 x x x", "node 'y': its first input is no array"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_graph_whose_parts_do_not_fit_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        run(text, [])


def test_a_write_that_only_some_results_wait_for_is_refused():
    with pytest.raises(tf.errors.UnimplementedError, match="result 'z' does not wait"):
        run(COUNTER + "z = Merge switch:0 switch:1", [])
