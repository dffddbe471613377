// Tensors, dense or sparse, to and from strings.

#include <algorithm>
#include <cstring>

#include "tensorflow/core/exchange/values.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/protos/framework/tensor.upb.h"

namespace tf::io {
namespace {

// Unlike a constant in a graph, even a single number is stored as its bytes.
std::string Serialized(const Tensor& tensor) {
  if (tensor.dtype() == DType::kString || IsOpaque(tensor.dtype())) return SerializeTensor(tensor);
  Arena arena;
  auto* proto = Checked(tensorflow_TensorProto_new(arena));
  tensorflow_TensorProto_set_dtype(proto, static_cast<int>(tensor.dtype()));
  tensorflow_TensorProto_set_tensor_shape(proto, ShapeToProto(tensor.shape(), arena));
  tensorflow_TensorProto_set_tensor_content(proto, {tensor.data(), tensor.byte_size()});
  return TF_SERIALIZE(TensorProto, proto);
}

Tensor Parsed(std::string_view bytes, DType dtype) {
  Tensor tensor = ParseTensor(bytes);
  Require(tensor.dtype() == dtype, "the serialized tensor is ", tensor.dtype(), ", not ", dtype);
  return tensor;
}

void DecodeRawShape(ShapeContext& c) {
  Ints dims = c.input(0).dims();
  dims.push_back(kUnknownDim);
  if (c.input(0).has_rank()) c.set_output(0, Shape(std::move(dims)));
}

void DecodeRaw(KernelContext& c) {
  const Tensor& in = c.input(0);
  const DType dtype = c.output_spec(0).dtype;
  const size_t item = SizeOf(dtype), size = in.size() > 0 ? in.string().size() : 0;
  Require(size % item == 0, size, " bytes are not a whole number of ", dtype);
  Ints dims = in.shape().dims();
  dims.push_back(size / item);
  for (int64_t i = 0; i < in.size(); ++i) {
    Require(in.string(i).size() == size, "the strings must be equally long, but have ", size,
            " and ", in.string(i).size(), " bytes");
  }
  const Tensor& out = c.Allocate(0, Shape(std::move(dims)));
  for (int64_t i = 0; i < in.size(); ++i) std::ranges::copy(in.string(i), out.data() + i * size);
  const std::span<char> bytes(out.data(), out.byte_size());
  if (dtype == DType::kBool)
    std::ranges::transform(bytes, bytes.begin(), [](char x) { return !!x; });
  if (c.attr("little_endian").AsBool()) return;
  for (size_t i = 0; i < bytes.size(); i += item) std::ranges::reverse(bytes.subspan(i, item));
}

void SerializeSparseShape(ShapeContext& c) {
  if (c.attr("out_type").AsType() != DType::kString)
    Fail(Code::kUnimplemented, "an out_type other than string is not supported");
  Merge(c.InputOfRank(0, 2), {c.InputOfRank(1, 1)[0], c.InputOfRank(2, 1)[0]});
  c.set_output(0, {3});
}

// Stacks the sparse tensors, whose three strings lie along the last axis.
void DeserializeSparse(KernelContext& c) {
  const Tensor& in = c.input(0);
  Require(in.size() > 0, "there is no sparse tensor");
  const int outer = in.shape().rank() - 1;
  std::vector<Tensor> indices, values;
  Ints shape(in.shape().dims().begin(), in.shape().dims().end() - 1);
  int64_t total = 0;
  for (int64_t i = 0; i < in.size(); i += 3) {
    indices.push_back(Parsed(in.string(i), DType::kInt64));
    values.push_back(Parsed(in.string(i + 1), c.output_spec(1).dtype));
    const Ints own = Parsed(in.string(i + 2), DType::kInt64).ToInts();
    if (i == 0) shape.resize(outer + own.size());
    Require(indices.back().shape() == Shape{values.back().size(), std::ssize(own)} &&
                outer + own.size() == shape.size(),
            "the sparse tensors must be well formed, and of one rank");
    for (size_t axis = 0; axis < own.size(); ++axis)
      shape[outer + axis] = std::max(shape[outer + axis], own[axis]);
    total += values.back().size();
  }
  const int64_t inner = std::ssize(shape) - outer;
  auto* index = c.Allocate(0, {total, outer + inner}).data<int64_t>();
  const Tensor& out = c.Allocate(1, {total});
  char* value = out.data();
  Ints place(outer);
  for (size_t i = 0; i < values.size(); ++i) {
    for (int64_t j = 0; j < values[i].size(); ++j) {
      index = std::ranges::copy(place, index).out;
      index = std::copy_n(indices[i].data<int64_t>() + j * inner, inner, index);
    }
    value = std::copy_n(values[i].data(), values[i].byte_size(), value);
    for (int axis = outer - 1; axis >= 0 && ++place[axis] == shape[axis]; --axis) place[axis] = 0;
  }
  out.OwnStrings();
  c.set_output(2, Tensor::FromInts(DType::kInt64, shape));
}

TF_REGISTER_OP(DecodeRaw, .inputs = "bytes: string", .outputs = "output: out_type",
               .attrs = "out_type: floating|signed|uint8|uint16|bool; little_endian: bool = true",
               .shape = DecodeRawShape, .doc = "Reads the bytes of strings as numbers.");
TF_REGISTER_KERNEL(DecodeRaw, kCpu, DecodeRaw, {.all_types = true});

TF_REGISTER_OP(
    SerializeTensor, .inputs = "tensor: T", .outputs = "serialized: string", .attrs = "T: type",
    .shape = [](ShapeContext& c) { c.set_output(0, Shape()); },
    .doc = "Returns a tensor as a TensorProto message.");
TF_REGISTER_KERNEL(SerializeTensor, kCpu,
                   [](KernelContext& c) { c.Allocate(0).SetString(0, Serialized(c.input(0))); },
                   {.all_types = true});

TF_REGISTER_OP(
    ParseTensor, .inputs = "serialized: string", .outputs = "output: out_type",
    .attrs = "out_type: type", .shape = [](ShapeContext& c) { c.InputOfRank(0, 0); },
    .doc = "Returns the tensor of a TensorProto message.");
TF_REGISTER_KERNEL(ParseTensor, kCpu,
                   [](KernelContext& c) {
                     c.set_output(0, Parsed(c.input(0).string(), c.output_spec(0).dtype));
                   },
                   {.all_types = true});

TF_REGISTER_OP(SerializeSparse,
               .inputs = "sparse_indices: int64; sparse_values: T; sparse_shape: int64",
               .outputs = "serialized_sparse: out_type",
               .attrs = "T: type; out_type: string|variant = string", .shape = SerializeSparseShape,
               .doc = "Returns a sparse tensor as three TensorProto messages.");
TF_REGISTER_KERNEL(SerializeSparse, kCpu,
                   [](KernelContext& c) {
                     const Tensor& out = c.Allocate(0);
                     for (int i = 0; i < 3; ++i) out.SetString(i, Serialized(c.input(i)));
                   },
                   {.all_types = true});

TF_REGISTER_OP(
    DeserializeSparse, .inputs = "serialized_sparse: Tserialized",
    .outputs = "sparse_indices: int64; sparse_values: dtype; sparse_shape: int64",
    .attrs = "dtype: type; Tserialized: string|variant = string",
    .shape =
        [](ShapeContext& c) {
          const Shape& in = c.input(0);
          Require(c.input_type(0) == DType::kString && in.rank() != 0 &&
                      (!in.has_rank() || Shape{in.dims().back()}.CompatibleWith({3})),
                  "the last axis must hold three strings, but the shape is ", in);
          for (int i = 0; i < 3; ++i) c.set_output(i, Shape::OfRank(i == 0 ? 2 : 1));
        },
    .doc = "Stacks what SerializeSparse gave into one sparse tensor.");
TF_REGISTER_KERNEL(DeserializeSparse, kCpu, DeserializeSparse, {.all_types = true});

}  // namespace
}  // namespace tf::io
