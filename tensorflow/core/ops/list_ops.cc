// Ops on lists of tensors. In an element_shape, -1 is an unknown size, or as a scalar an unknown
// rank.

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

Shape ElementShape(const ShapeContext& c, int i) {
  Require(c.input(i).rank() <= 1, "element_shape must be -1 or a vector");
  const std::optional<PartialInts> sizes = c.ints(i);
  if (!sizes || c.input(i).rank() != 1) return Shape::Unknown();
  Ints dims;
  for (const std::optional<int64_t> size : *sizes) dims.push_back(size.value_or(kUnknownDim));
  return Shape(std::move(dims));
}

Shape Stacked(int64_t count, const Shape& element) {
  if (!element.has_rank()) return element;
  Ints dims = element.dims();
  dims.insert(dims.begin(), count < 0 ? kUnknownDim : count);
  return Shape(std::move(dims));
}

void Scalar(ShapeContext& c) { c.set_output(0, Shape()); }

void NewList(ShapeContext& c) {
  ElementShape(c, 0);
  Scalar(c);
}

void FromRows(ShapeContext& c) {
  Require(c.input(0).rank() != 0, "the tensor must have at least one axis");
  ElementShape(c, 1);
  Scalar(c);
}

void ScatterShape(ShapeContext& c) {
  Require(c.input(1).rank() != 0, "the tensor must have at least one axis");
  if (c.input(1).has_rank()) Merge(c.InputOfRank(2, 1), {c.input(1)[0]});
  Scalar(c);
}

void PopShape(ShapeContext& c) {
  Scalar(c);
  c.set_output(1, ElementShape(c, 1));
}

void ConcatShape(ShapeContext& c) {
  const Shape element = ElementShape(c, 1);
  if (element.rank() > 0) {
    c.set_output(0, Stacked(-1, Shape(Ints(element.dims().begin() + 1, element.dims().end()))));
  }
  c.set_output(1, {kUnknownDim});
}

TF_REGISTER_OP(EmptyTensorList, .inputs = "element_shape: shape_type; max_num_elements: int32",
               .outputs = "handle: variant", .attrs = "element_dtype: type; shape_type: index",
               .shape = NewList, .doc = "Returns an empty list. A limit of -1 is none.");

TF_REGISTER_OP(TensorListReserve, .inputs = "element_shape: shape_type; num_elements: int32",
               .outputs = "handle: variant", .attrs = "element_dtype: type; shape_type: index",
               .shape = NewList, .doc = "Returns a list of elements that are not set.");

TF_REGISTER_OP(TensorListFromTensor, .inputs = "tensor: element_dtype; element_shape: shape_type",
               .outputs = "output_handle: variant",
               .attrs = "element_dtype: plain|string; shape_type: index", .shape = FromRows,
               .doc = "Returns the list of a tensor's rows.");

TF_REGISTER_OP(TensorListSplit,
               .inputs = "tensor: element_dtype; element_shape: shape_type; lengths: int64",
               .outputs = "output_handle: variant",
               .attrs = "element_dtype: plain|string; shape_type: index", .shape = FromRows,
               .doc = "Returns a list of runs of a tensor's rows.");

TF_REGISTER_OP(TensorListScatterIntoExistingList,
               .inputs = "input_handle: variant; tensor: element_dtype; indices: int32",
               .outputs = "output_handle: variant", .attrs = "element_dtype: plain|string",
               .shape = ScatterShape,
               .doc = "Sets elements to a tensor's rows. The list may grow.");

TF_REGISTER_OP(TensorListSetItem,
               .inputs = "input_handle: variant; index: int32; item: element_dtype",
               .outputs = "output_handle: variant",
               .attrs = "element_dtype: type; resize_if_index_out_of_bounds: bool = false",
               .shape = Scalar, .doc = "Returns the list with one element replaced.");

TF_REGISTER_OP(
    TensorListGetItem, .inputs = "input_handle: variant; index: int32; element_shape: Tshape",
    .outputs = "item: element_dtype", .attrs = "element_dtype: type; Tshape: index = int32",
    .shape = [](ShapeContext& c) { c.set_output(0, ElementShape(c, 2)); },
    .doc = "Returns an element, or zeros if it is not set.");

TF_REGISTER_OP(TensorListPushBack, .inputs = "input_handle: variant; tensor: element_dtype",
               .outputs = "output_handle: variant", .attrs = "element_dtype: type", .shape = Scalar,
               .doc = "Returns the list with one more element.");

TF_REGISTER_OP(TensorListPopBack, .inputs = "input_handle: variant; element_shape: int32",
               .outputs = "output_handle: variant; tensor: element_dtype",
               .attrs = "element_dtype: type", .shape = PopShape,
               .doc = "Returns the list without its last element, and that element.");

TF_REGISTER_OP(TensorListResize, .inputs = "input_handle: variant; size: int32",
               .outputs = "output_handle: variant", .shape = Scalar,
               .doc = "Returns the list cut off, or with further elements that are not set.");

TF_REGISTER_OP(TensorListLength, .inputs = "input_handle: variant", .outputs = "length: int32",
               .shape = Scalar, .doc = "Returns the number of elements.");

TF_REGISTER_OP(
    TensorListElementShape, .inputs = "input_handle: variant",
    .outputs = "element_shape: shape_type", .attrs = "shape_type: index",
    .shape = [](ShapeContext&) {}, .doc = "Returns what the list demands of its elements' shape.");

TF_REGISTER_OP(
    TensorListStack, .inputs = "input_handle: variant; element_shape: int32",
    .outputs = "tensor: element_dtype",
    .attrs = "element_dtype: plain|string; num_elements: int = -1",
    .shape =
        [](ShapeContext& c) {
          c.set_output(0, Stacked(c.attr("num_elements").AsInt(), ElementShape(c, 1)));
        },
    .doc = "Stacks all elements.");

TF_REGISTER_OP(
    TensorListGather, .inputs = "input_handle: variant; indices: int32; element_shape: int32",
    .outputs = "values: element_dtype", .attrs = "element_dtype: plain|string",
    .shape =
        [](ShapeContext& c) {
          c.set_output(0, Stacked(c.InputOfRank(1, 1)[0], ElementShape(c, 2)));
        },
    .doc = "Stacks some elements.");

TF_REGISTER_OP(TensorListConcatV2,
               .inputs = "input_handle: variant; element_shape: shape_type; leading_dims: int64",
               .outputs = "tensor: element_dtype; lengths: int64",
               .attrs = "element_dtype: plain|string; shape_type: index", .shape = ConcatShape,
               .doc = "Joins all elements along their first axis.");

}  // namespace
}  // namespace tf
