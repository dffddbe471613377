#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "tensorflow/core/exchange/values.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/tensor.upb.h"
#include "tensorflow/core/protos/framework/tensor_shape.upb.h"

static_assert(std::endian::native == std::endian::little, "tensor_content is little-endian");

namespace tf {
namespace {

// What an element of a string tensor takes besides its text.
constexpr int64_t kStringOverhead = sizeof(std::string) + sizeof(std::string_view);

// The items of a numeric list. An element is the first bytes of its item.
struct RawList {
  template <typename T>
  RawList(std::span<const T> items)
      : data(reinterpret_cast<const char*>(items.data())), size(items.size()), stride(sizeof(T)) {}

  const char* data;
  int64_t size;
  size_t stride;
};

// A complex element takes two items.
RawList InPairs(RawList list) {
  Require(list.size % 2 == 0, "a complex tensor needs an even number of values");
  list.size /= 2;
  list.stride *= 2;
  return list;
}

RawList ListOf(const tensorflow_TensorProto* proto, DType dtype) {
  switch (dtype) {
    case DType::kComplex64:
      return InPairs(Items(tensorflow_TensorProto_scomplex_val, proto));
    case DType::kComplex128:
      return InPairs(Items(tensorflow_TensorProto_dcomplex_val, proto));
    case DType::kFloat32:
      return Items(tensorflow_TensorProto_float_val, proto);
    case DType::kFloat64:
      return Items(tensorflow_TensorProto_double_val, proto);
    case DType::kFloat16:
    case DType::kBfloat16:
      return Items(tensorflow_TensorProto_half_val, proto);
    case DType::kInt64:
      return Items(tensorflow_TensorProto_int64_val, proto);
    case DType::kUint32:
      return Items(tensorflow_TensorProto_uint32_val, proto);
    case DType::kUint64:
      return Items(tensorflow_TensorProto_uint64_val, proto);
    case DType::kBool:
      return Items(tensorflow_TensorProto_bool_val, proto);
    default:
      return Items(tensorflow_TensorProto_int_val, proto);
  }
}

Tensor FromList(DType dtype, const Shape& shape, RawList list, Allowance& allowance) {
  const size_t width = SizeOf(dtype);
  const int64_t given = std::min(list.size, shape.num_elements());
  allowance.Spend(shape.num_elements() - given, width);
  const Tensor tensor(dtype, shape);
  char* out = tensor.data();
  if (given == 0) {
    std::memset(out, 0, tensor.byte_size());
    return tensor;
  }
  for (int64_t i = 0; i < given; ++i)
    std::memcpy(out + i * width, list.data + i * list.stride, width);
  // Each round doubles the run of copies of the last item.
  out += (given - 1) * width;
  const size_t total = tensor.data() + tensor.byte_size() - out;
  for (size_t done = width; done < total; done *= 2) {
    std::memcpy(out + done, out, std::min(done, total - done));
  }
  return tensor;
}

Tensor FromContent(DType dtype, const Shape& shape, std::string_view content) {
  Require(content.size() == ByteSize(dtype, shape), "a ", dtype, " tensor of shape ", shape,
          " cannot have ", std::ssize(content), " bytes of content");
  const Tensor tensor(dtype, shape);
  std::memcpy(tensor.data(), content.data(), content.size());
  if (dtype == DType::kBool) {
    for (size_t i = 0; i < content.size(); ++i) tensor.data<bool>()[i] = content[i] != 0;
  }
  return tensor;
}

size_t TakeVarint(std::string_view& bytes) {
  size_t value = 0;
  for (int shift = 0;; shift += 7) {
    Require(!bytes.empty() && shift < 35, "the content of a string tensor is corrupt");
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    value |= size_t{byte & 0x7fu} << shift;
    if (byte < 0x80) return value;
  }
}

// The content is all the lengths, and then all the texts.
Tensor StringsFromContent(const Shape& shape, std::string_view content) {
  std::vector<size_t> lengths;
  while (std::ssize(lengths) < shape.num_elements()) lengths.push_back(TakeVarint(content));
  const Tensor tensor(DType::kString, shape);
  for (size_t i = 0; i < lengths.size(); ++i) {
    Require(lengths[i] <= content.size(), "the content of a string tensor is cut short");
    tensor.SetString(i, std::string(content.substr(0, lengths[i])));
    content.remove_prefix(lengths[i]);
  }
  Require(content.empty(), "the content of a string tensor is too long");
  return tensor;
}

Tensor StringsFromList(const Shape& shape, std::span<const upb_StringView> list,
                       Allowance& allowance) {
  const int64_t given = std::ssize(list);
  allowance.Spend(shape.num_elements() - given,
                  kStringOverhead + (given > 0 ? list.back().size : 0));
  const Tensor tensor(DType::kString, shape);
  for (int64_t i = 0; given > 0 && i < tensor.size(); ++i) {
    tensor.SetString(i, std::string(View(list[std::min(i, given - 1)])));
  }
  return tensor;
}

// TensorFlow's Python code expects a single value in the list for its type.
bool AddOnlyElement(const Tensor& tensor, tensorflow_TensorProto* proto, Arena& arena) {
  switch (tensor.dtype()) {
    case DType::kFloat32:
      return Checked(tensorflow_TensorProto_add_float_val(proto, *tensor.data<float>(), arena));
    case DType::kFloat64:
      return Checked(tensorflow_TensorProto_add_double_val(proto, *tensor.data<double>(), arena));
    case DType::kInt32:
      return Checked(tensorflow_TensorProto_add_int_val(proto, *tensor.data<int32_t>(), arena));
    case DType::kInt64:
      return Checked(tensorflow_TensorProto_add_int64_val(proto, *tensor.data<int64_t>(), arena));
    case DType::kBool:
      return Checked(tensorflow_TensorProto_add_bool_val(proto, *tensor.data<bool>(), arena));
    default:
      return false;
  }
}

}  // namespace

void Allowance::Spend(int64_t count, int64_t bytes_each) {
  if (count > left_ / bytes_each) {
    Fail(Code::kResourceExhausted,
         "written out, the values, outputs and calls would take more than 2 GiB; use Fill for a "
         "large constant");
  }
  if (count > 0) left_ -= count * bytes_each;
}

Shape ShapeFromProto(const tensorflow_TensorShapeProto* proto) {
  Ints dims;
  for (const auto* dim : Items(tensorflow_TensorShapeProto_dim, proto)) {
    dims.push_back(tensorflow_TensorShapeProto_Dim_size(dim));
  }
  if (proto == nullptr || !tensorflow_TensorShapeProto_unknown_rank(proto))
    return Shape(std::move(dims));
  Require(dims.empty(), "a shape of unknown rank cannot have sizes");
  return Shape::Unknown();
}

tensorflow_TensorShapeProto* ShapeToProto(const Shape& shape, Arena& arena) {
  auto* proto = Checked(tensorflow_TensorShapeProto_new(arena));
  tensorflow_TensorShapeProto_set_unknown_rank(proto, !shape.has_rank());
  for (const int64_t size : shape.dims()) {
    tensorflow_TensorShapeProto_Dim_set_size(
        Checked(tensorflow_TensorShapeProto_add_dim(proto, arena)), size);
  }
  return proto;
}

Tensor TensorFromProto(const tensorflow_TensorProto* proto, Allowance& allowance) {
  Require(proto != nullptr && tensorflow_TensorProto_dtype(proto) != 0, "a tensor needs a type");
  const DType dtype = DTypeFromNumber(tensorflow_TensorProto_dtype(proto));
  if (IsOpaque(dtype))
    Fail(Code::kUnimplemented, "a constant of type ", dtype, " is not supported");
  const Shape shape = ShapeFromProto(tensorflow_TensorProto_tensor_shape(proto));
  Require(shape.fully_defined(), "a tensor's shape must be known, but is ", shape);
  const std::string_view content = View(tensorflow_TensorProto_tensor_content(proto));
  if (dtype == DType::kString) {
    return content.empty()
               ? StringsFromList(shape, Items(tensorflow_TensorProto_string_val, proto), allowance)
               : StringsFromContent(shape, content);
  }
  return content.empty() ? FromList(dtype, shape, ListOf(proto, dtype), allowance)
                         : FromContent(dtype, shape, content);
}

tensorflow_TensorProto* TensorToProto(const Tensor& tensor, Arena& arena) {
  if (IsOpaque(tensor.dtype())) {
    Fail(Code::kUnimplemented, "a constant of type ", tensor.dtype(), " cannot be serialized");
  }
  auto* proto = Checked(tensorflow_TensorProto_new(arena));
  tensorflow_TensorProto_set_dtype(proto, static_cast<int>(tensor.dtype()));
  tensorflow_TensorProto_set_tensor_shape(proto, ShapeToProto(tensor.shape(), arena));
  if (tensor.dtype() == DType::kString) {
    for (int64_t i = 0; i < tensor.size(); ++i) {
      Checked(tensorflow_TensorProto_add_string_val(proto, Borrow(tensor.string(i)), arena));
    }
  } else if (tensor.device() != Device::kCpu) {
    const Tensor copy = tensor.On(Device::kCpu);
    tensorflow_TensorProto_set_tensor_content(proto, arena.Copy({copy.data(), copy.byte_size()}));
  } else if (tensor.size() != 1 || !AddOnlyElement(tensor, proto, arena)) {
    tensorflow_TensorProto_set_tensor_content(proto, {tensor.data(), tensor.byte_size()});
  }
  return proto;
}

Tensor ParseTensor(std::string_view bytes) {
  Arena arena;
  Allowance allowance;
  return TensorFromProto(TF_PARSE(TensorProto, bytes, arena), allowance);
}

std::string SerializeTensor(const Tensor& tensor) {
  Arena arena;
  return TF_SERIALIZE(TensorProto, TensorToProto(tensor, arena));
}

}  // namespace tf
