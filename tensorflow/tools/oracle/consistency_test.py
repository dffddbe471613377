"""The cases give the same results in a traced function as eagerly, with or without known sizes."""

import functools

import pytest

import harness
import tensorflow as tf


def traced(area, case, order, *, sizes):
    operands = area.operands_of(case)
    shapes = []

    def compute(*arguments):
        result = area.evaluate(case, dict(zip(operands, arguments, strict=True)), order)
        shapes.append(result.shape if isinstance(result, tf.Tensor) else None)
        return result

    signature = (
        None if sizes else [tf.TensorSpec([None] * x.ndim, x.dtype) for x in operands.values()]
    )
    result = tf.function(compute, input_signature=signature, autograph=False)(*operands.values())
    assert shapes[0] is None or shapes[0].is_compatible_with(result.shape), f"inferred {shapes[0]}"
    return result


def is_tensors(outcome):
    if isinstance(outcome, list):
        return all(item is None or is_tensors(item) for item in outcome)
    return isinstance(outcome, tuple) and outcome[0] == "tensor"


@pytest.mark.parametrize("name", harness.AREAS)
def test_tracing_changes_nothing(name):
    area = harness.Area(name)
    runs = [(case, 0, True) for case in area.values] + [(case, 1, True) for case in area.gradients]
    for case in area.gradients:
        if not any(text in case for text in area.static):
            runs += [(case, 0, False), (case, 1, False)]
    problems = []
    for case, order, sizes in runs:
        eager = harness.outcome(
            functools.partial(area.evaluate, case, area.operands_of(case), order)
        )
        got = harness.outcome(functools.partial(traced, area, case, order, sizes=sizes))
        if harness.is_error(eager):  # Tracing raises other classes.
            agree = harness.is_error(got)
        else:
            agree = not is_tensors(eager) or harness.same(got, eager, area.tolerance(case))
        if not agree:
            problems.append((f"{case}  # order {order}, sizes {sizes}", got, eager))
    if problems:
        pytest.fail(harness.report(problems), pytrace=False)


@pytest.mark.parametrize(
    "wrong", ["f + 1e-3", "tf.cast(f, tf.float64)", "tf.reshape(f, [-1])", "f + d"]
)
def test_the_comparison_notices_values_types_shapes_and_errors(wrong):
    area = harness.Area("basics")
    right, other = (
        harness.outcome(functools.partial(area.evaluate, case, area.operands))
        for case in ("f + 0", wrong)
    )
    assert harness.same(right, right)
    assert not harness.same(other, right)
