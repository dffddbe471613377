// Non-max suppression: choosing the best of boxes that overlap. A box is [y1, x1, y2, x2].

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

void ExpectScalars(const ShapeContext& c) {
  for (int i = 2; i < c.num_inputs(); ++i) c.InputOfRank(i, 0);
}

void SuppressionShape(ShapeContext& c) {
  Merge(c.input(0), {c.InputOfRank(1, 1)[0], 4});
  ExpectScalars(c);
  const bool has_count = c.num_outputs() > 1;
  Shape selected = Shape::OfRank(1);
  if (has_count && c.attr("pad_to_max_output_size").AsBool() && c.value(2) != nullptr)
    selected = {c.value(2)->ToInt()};
  for (int i = 0; i < c.num_outputs() - has_count; ++i) c.set_output(i, selected);
  if (has_count) c.set_output(c.num_outputs() - 1, Shape());
}

void CombinedShape(ShapeContext& c) {
  const Shape scores = c.InputOfRank(1, 3);
  const Shape boxes = Merge(c.input(0), {scores[0], scores[1], kUnknownDim, 4});
  Require(boxes[2] == 1 || Shape({boxes[2]}).CompatibleWith({scores[2]}),
          "there must be one box for all classes, or one for each");
  ExpectScalars(c);
  int64_t count = kUnknownDim;
  if (c.value(3) != nullptr && !c.attr("pad_per_class").AsBool()) count = c.value(3)->ToInt();
  c.set_output(0, {boxes[0], count, 4});
  c.set_output(1, {boxes[0], count});
  c.set_output(2, {boxes[0], count});
  c.set_output(3, {boxes[0]});
}

#define BOXES "boxes: T; scores: T; max_output_size: int32; "
#define THRESHOLDS "iou_threshold: T_threshold; score_threshold: T_threshold"
#define TYPES "T: float16|float32 = float32; T_threshold: float16|float32 = float32"

TF_REGISTER_OP(NonMaxSuppressionV2, .inputs = BOXES "iou_threshold: T_threshold",
               .outputs = "selected_indices: int32", .attrs = TYPES, .shape = SuppressionShape,
               .doc = "Chooses boxes by falling score, but none that overlaps a chosen one much.");
TF_REGISTER_OP(NonMaxSuppressionV3, .inputs = BOXES THRESHOLDS,
               .outputs = "selected_indices: int32", .attrs = TYPES, .shape = SuppressionShape,
               .doc = "NonMaxSuppressionV2 with a least score.");
TF_REGISTER_OP(NonMaxSuppressionV4, .inputs = BOXES THRESHOLDS,
               .outputs = "selected_indices: int32; valid_outputs: int32",
               .attrs = TYPES "; pad_to_max_output_size: bool = false", .shape = SuppressionShape,
               .doc = "NonMaxSuppressionV3 with padding.");
TF_REGISTER_OP(NonMaxSuppressionV5,
               .inputs = BOXES "iou_threshold: T; score_threshold: T; soft_nms_sigma: T",
               .outputs = "selected_indices: int32; selected_scores: T; valid_outputs: int32",
               .attrs = "T: float16|float32 = float32; pad_to_max_output_size: bool = false",
               .shape = SuppressionShape,
               .doc = "NonMaxSuppressionV4 in which an overlap may just lower a score.");
TF_REGISTER_OP(CombinedNonMaxSuppression,
               .inputs =
                   "boxes: float32; scores: float32; max_output_size_per_class: int32; "
                   "max_total_size: int32; iou_threshold: float32; score_threshold: float32",
               .outputs =
                   "nmsed_boxes: float32; nmsed_scores: float32; nmsed_classes: float32; "
                   "valid_detections: int32",
               .attrs = "pad_per_class: bool = false; clip_boxes: bool = true",
               .shape = CombinedShape, .doc = "Non-max suppression for each image and class.");

}  // namespace
}  // namespace tf
