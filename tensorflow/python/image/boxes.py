"""Choosing among boxes that overlap. A box is [y1, x1, y2, x2]."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, op_defs
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_together
from tensorflow.python.ops import array_ops

_ANY_SCORE = float("-inf")


def non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = _ANY_SCORE,
    name: str | None = None,
) -> Tensor:
    """Returns the indices of boxes by falling score, without any that overlaps a better one much.

    >>> boxes = [[0.0, 0.0, 1.0, 1.0], [0.0, 0.0, 1.0, 0.9], [2.0, 2.0, 3.0, 3.0]]
    >>> tf.image.non_max_suppression(boxes, [0.5, 0.9, 0.1], 3).numpy().tolist()
    [1, 2]
    """
    inputs = *convert_together((boxes, scores)), convert(max_output_size, dtypes.int32)
    limits = (
        convert(x, getattr(x, "dtype", dtypes.float32)) for x in (iou_threshold, score_threshold)
    )
    return apply("NonMaxSuppressionV3", *inputs, *limits, name=name)


def non_max_suppression_with_scores(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = _ANY_SCORE,
    soft_nms_sigma: Any = 0.0,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Returns the scores too. With a `soft_nms_sigma`, an overlap only lowers a box's score."""
    given = convert_together((boxes, scores, iou_threshold, score_threshold, soft_nms_sigma))
    inputs = *given[:2], convert(max_output_size, dtypes.int32), *given[2:]
    indices, chosen_scores, _ = array_ops.apply_all("NonMaxSuppressionV5", *inputs, name=name)
    return indices, chosen_scores


def combined_non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size_per_class: Any,
    max_total_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = _ANY_SCORE,
    pad_per_class: bool = False,
    clip_boxes: bool = True,
    name: str | None = None,
) -> Any:
    """Suppresses within each image and class. Returns padded boxes, scores, classes, and counts."""
    return op_defs.raw("CombinedNonMaxSuppression")(
        boxes=boxes,
        scores=scores,
        max_output_size_per_class=max_output_size_per_class,
        max_total_size=max_total_size,
        iou_threshold=iou_threshold,
        score_threshold=score_threshold,
        pad_per_class=pad_per_class,
        clip_boxes=clip_boxes,
        name=name,
    )
