// The kernels of the ops on lists of tensors.

#include <algorithm>

#include "tensorflow/core/kernels/compute.h"
#include "tensorflow/core/kernels/tensor_list.h"
#include "tensorflow/core/kernels/window.h"

namespace tf {
namespace {

// The scalar -1 stands for an unknown rank.
Shape ShapeInput(const KernelContext& c, int i) {
  return c.input(i).shape().rank() == 0 ? Shape::Unknown() : Shape(c.input(i).ToInts());
}

DType ElementType(const KernelContext& c) { return c.attr("element_dtype").AsType(); }

const TensorList& List(const KernelContext& c) {
  const TensorList& list = TensorList::Of(c.input(0));
  Require(list.dtype() == ElementType(c), "the list holds ", list.dtype(), ", not ",
          ElementType(c));
  return list;
}

Shape Tail(const Shape& shape) { return Shape(Ints(shape.dims().begin() + 1, shape.dims().end())); }

// What is known of the elements' shape, if need be from one that is set.
Shape KnownShape(const TensorList& list, const Shape& stated) {
  Shape shape = Merge(list.element_shape(), stated);
  if (shape.fully_defined()) return shape;
  list.ForEach([&](int64_t, const Tensor& element) {
    if (!shape.fully_defined()) shape = Merge(shape, element.shape());
  });
  return shape;
}

Tensor Element(const TensorList& list, int64_t index, const Shape& stated) {
  const Tensor element = list.Get(index);
  if (element.valid()) {
    Require(stated.CompatibleWith(element.shape()), "element ", index, " has shape ",
            element.shape(), ", not ", stated);
    return element;
  }
  const Shape shape = KnownShape(list, stated);
  Require(shape.fully_defined() && !IsOpaque(list.dtype()), "element ", index,
          " was never written, and its shape ", shape, " is not fully known");
  return Zeros(list.dtype(), shape);
}

void Stack(KernelContext& c, int64_t count, FunctionRef<int64_t(int64_t)> index, Shape stated) {
  const TensorList& list = List(c);
  const Shape shape =
      count > 0 ? Element(list, index(0), stated).shape() : Merge(list.element_shape(), stated);
  Require(shape.fully_defined(), "cannot stack no elements whose shape ", shape,
          " is not fully known");
  Ints dims = shape.dims();
  dims.insert(dims.begin(), count);
  const Tensor& out = c.Allocate(0, Shape(std::move(dims)));
  for (int64_t i = 0; i < count && out.size() > 0; ++i) {
    const Tensor element = Element(list, index(i), shape);
    std::copy_n(element.data(), element.byte_size(), out.data() + i * element.byte_size());
  }
}

void SetRows(TensorList& list, const Tensor& x, FunctionRef<int64_t(int64_t)> index) {
  const Shape shape = Tail(x.shape());
  for (int64_t i = 0; i < x.shape()[0]; ++i) {
    if (index(i) >= list.size()) list.Resize(index(i) + 1);
    list.Set(index(i), x.View(i * shape.num_elements(), shape));
  }
}

void Empty(KernelContext& c) {
  c.set_output(0, TensorList(ElementType(c), ShapeInput(c, 0), 0, c.input(1).ToInt()).ToVariant());
}

void Reserve(KernelContext& c) {
  c.set_output(0, TensorList(ElementType(c), ShapeInput(c, 0), c.input(1).ToInt()).ToVariant());
}

void FromTensor(KernelContext& c) {
  TensorList list(ElementType(c), Merge(ShapeInput(c, 1), Tail(c.input(0).shape())));
  SetRows(list, c.input(0), [](int64_t i) { return i; });
  c.set_output(0, list.ToVariant());
}

void Scatter(KernelContext& c) {
  TensorList list = List(c);
  const Ints indices = c.input(2).ToInts();
  SetRows(list, c.input(1), [&](int64_t i) { return indices[i]; });
  c.set_output(0, list.ToVariant());
}

void SetItem(KernelContext& c) {
  TensorList list = List(c);
  const int64_t index = c.input(1).ToInt();
  if (index >= list.size() && c.attr("resize_if_index_out_of_bounds").AsBool()) {
    list.Resize(index + 1);
  }
  list.Set(index, c.input(2));
  c.set_output(0, list.ToVariant());
}

void GetItem(KernelContext& c) {
  c.set_output(0, Element(List(c), c.input(1).ToInt(), ShapeInput(c, 2)));
}

void PushBack(KernelContext& c) {
  TensorList list = List(c);
  list.Resize(list.size() + 1);
  list.Set(list.size() - 1, c.input(1));
  c.set_output(0, list.ToVariant());
}

void PopBack(KernelContext& c) {
  TensorList list = List(c);
  Require(list.size() > 0, "the list is empty");
  c.set_output(1, Element(list, list.size() - 1, ShapeInput(c, 1)));
  list.Resize(list.size() - 1);
  c.set_output(0, list.ToVariant());
}

void Resize(KernelContext& c) {
  TensorList list = TensorList::Of(c.input(0));
  list.Resize(c.input(1).ToInt());
  c.set_output(0, list.ToVariant());
}

void Length(KernelContext& c) {
  c.set_output(0, Tensor::Scalar(DType::kInt32, TensorList::Of(c.input(0)).size()));
}

void DescribeElements(KernelContext& c) {
  const Shape& shape = TensorList::Of(c.input(0)).element_shape();
  const DType dtype = c.attr("shape_type").AsType();
  c.set_output(
      0, shape.has_rank() ? Tensor::FromInts(dtype, shape.dims()) : Tensor::Scalar(dtype, -1));
}

void StackAll(KernelContext& c) {
  const int64_t size = List(c).size(), stated = c.attr("num_elements").AsInt();
  Require(stated < 0 || stated == size, "the list has ", size, " elements, not ", stated);
  Stack(c, size, [](int64_t i) { return i; }, ShapeInput(c, 1));
}

void Gather(KernelContext& c) {
  const Ints indices = c.input(1).ToInts();
  for (const int64_t index : indices) List(c).Get(index);
  Stack(c, std::ssize(indices), [&](int64_t i) { return indices[i]; }, ShapeInput(c, 2));
}

void Concat(KernelContext& c) {
  const TensorList& list = List(c);
  const Ints leading = c.input(2).ToInts();
  Shape shape = Merge(list.element_shape(), ShapeInput(c, 1));
  Require(shape.rank() != 0, "scalars cannot be concatenated; stack them");
  const auto with_rows = [&](int64_t rows) {
    if (!shape.has_rank()) return shape;
    Ints dims = shape.dims();
    dims[0] = rows;
    return Shape(std::move(dims));
  };
  std::vector<Tensor> parts;
  Ints lengths;
  for (int64_t i = 0; i < list.size(); ++i) {
    parts.push_back(
        Element(list, i, with_rows(i < std::ssize(leading) ? leading[i] : kUnknownDim)));
    Require(parts.back().shape().rank() > 0, "scalars cannot be concatenated; stack them");
    lengths.push_back(parts.back().shape()[0]);
  }
  if (parts.empty()) parts.push_back(Zeros(list.dtype(), with_rows(0)));
  parts.push_back(Tensor::Scalar(DType::kInt32, 0));
  c.set_output(0, parts.size() == 2 ? parts[0] : Compute("ConcatV2", parts));
  c.set_output(1, Tensor::FromInts(DType::kInt64, lengths));
}

void Split(KernelContext& c) {
  const Tensor& x = c.input(0);
  const Ints lengths = c.input(2).ToInts();
  TensorList list(ElementType(c), ShapeInput(c, 1), std::ssize(lengths));
  const int64_t row = Tail(x.shape()).num_elements();
  Ints dims = x.shape().dims();
  int64_t done = 0;
  for (size_t i = 0; i < lengths.size(); done += lengths[i++]) {
    Require(lengths[i] >= 0 && lengths[i] <= x.shape()[0] - done, "the lengths must add up to ",
            x.shape()[0]);
    dims[0] = lengths[i];
    list.Set(i, x.View(done * row, Shape(dims)));
  }
  Require(done == x.shape()[0], "the lengths must add up to ", x.shape()[0]);
  c.set_output(0, list.ToVariant());
}

#define LIST_KERNEL(name, kernel) TF_REGISTER_KERNEL(name, kCpu, kernel, {.all_types = true})

LIST_KERNEL(EmptyTensorList, Empty);
LIST_KERNEL(TensorListReserve, Reserve);
LIST_KERNEL(TensorListFromTensor, FromTensor);
LIST_KERNEL(TensorListScatterIntoExistingList, Scatter);
LIST_KERNEL(TensorListSetItem, SetItem);
LIST_KERNEL(TensorListGetItem, GetItem);
LIST_KERNEL(TensorListPushBack, PushBack);
LIST_KERNEL(TensorListPopBack, PopBack);
LIST_KERNEL(TensorListResize, Resize);
LIST_KERNEL(TensorListLength, Length);
LIST_KERNEL(TensorListElementShape, DescribeElements);
LIST_KERNEL(TensorListStack, StackAll);
LIST_KERNEL(TensorListGather, Gather);
LIST_KERNEL(TensorListConcatV2, Concat);
LIST_KERNEL(TensorListSplit, Split);

}  // namespace
}  // namespace tf
