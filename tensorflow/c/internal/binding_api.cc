#include "tensorflow/c/internal/binding_api.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tensorflow/c/internal/command.h"
#include "tensorflow/c/objects.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/handle.h"

struct TFI_Value {
  tf::Value value;
};

namespace tf {
namespace {

Values ValuesFromC(TFI_Values list) {
  Values values(list.count);
  for (size_t i = 0; i < list.count; ++i) {
    if (list.items[i] != nullptr) values[i] = list.items[i]->value;
  }
  return values;
}

void Deliver(Values values, TFI_Sink sink) {
  for (Value& value : values) {
    sink.put(sink.context, value != nullptr ? new TFI_Value{std::move(value)} : nullptr);
  }
}

Datum DatumFromC(const TFI_DatumView& view) {
  const auto text = [&] {
    return std::string(static_cast<const char*>(view.pointer), view.number);
  };
  switch (view.kind) {
    case TFI_NONE:
      return {};
    case TFI_BOOL:
      return view.number != 0;
    case TFI_INT:
      return view.number;
    case TFI_FLOAT:
      return view.real;
    case TFI_TEXT:
      return text();
    case TFI_BYTES:
      return Datum::Bytes(text());
    case TFI_LIST:
    case TFI_TUPLE: {
      Datum::List items;
      items.reserve(view.number);
      const auto* given = static_cast<const TFI_Datum* const*>(view.pointer);
      for (int64_t i = 0; i < view.number; ++i) items.push_back(given[i]->datum);
      return items;
    }
    case TFI_VALUE:
      return static_cast<const TFI_Value*>(view.pointer)->value;
    case TFI_OBJECT:
      return static_cast<const TFI_Datum*>(view.pointer)->datum;
    case TFI_HOST:
      return Datum::Host(*static_cast<const TFI_HostObject*>(view.pointer));
  }
  Fail(Code::kInternal, "a datum is of no known kind");
}

}  // namespace
}  // namespace tf

using tf::Guard;
using tf::Guarded;
using tf::ValuesFromC;

int TFI_StatusCause(const TF_Status* status) { return static_cast<int>(status->cause); }

void* TFI_StatusOrigin(const TF_Status* status) {
  const auto* origin = static_cast<const TFI_HostObject*>(status->origin.get());
  return origin != nullptr ? origin->self : nullptr;
}

void TFI_SetLongWorkHooks(void* (*before)(), void (*after)(void*)) {
  tf::SetLongWorkHooks(before, after);
}

TFI_Value* TFI_NewConstant(TF_DataType dtype, const int64_t* dims, int rank, const void* data,
                           size_t byte_size, TF_Status* status) {
  return Guarded(status, [&] {
    tf::Tensor tensor(tf::DTypeFromNumber(dtype), tf::ShapeFromC(dims, rank));
    tf::Require(byte_size == tensor.byte_size(), "got ", byte_size, " bytes for ", tensor.dtype(),
                tensor.shape());
    const char* bytes = static_cast<const char*>(data);
    if (dtype == TF_BOOL) {
      // A view of other data can hold bytes that are neither 0 nor 1.
      std::transform(bytes, bytes + byte_size, tensor.data<bool>(), [](char c) { return c != 0; });
    } else {
      std::copy_n(bytes, byte_size, tensor.data());
    }
    return new TFI_Value{tf::MakeConstant(std::move(tensor))};
  });
}

void TFI_DeleteValue(TFI_Value* value) { delete value; }

TFI_ValueInfo TFI_DescribeValue(const TFI_Value* value) {
  const tf::Handle& handle = tf::Handle::Of(value->value);
  const tf::Operand operand = handle.operand();
  return {
      .id = handle.id(),
      .dtype = static_cast<TF_DataType>(operand.dtype),
      .rank = operand.shape->rank(),
      .dims = operand.shape->dims().data(),
      .symbolic = handle.trace() != nullptr,
      .has_data = (operand.value != nullptr || handle.foreign()) && !tf::IsOpaque(operand.dtype)};
}

TFI_Datum* TFI_NewDatum(TFI_DatumView view, TF_Status* status) {
  return Guarded(status, [&] { return new TFI_Datum{tf::DatumFromC(view)}; });
}

void TFI_DeleteDatum(TFI_Datum* datum) { delete datum; }

TFI_DatumView TFI_ViewDatum(const TFI_Datum* wrapper) {
  const tf::Datum& datum = wrapper->datum;
  const TFI_Kind kind = datum.kind();
  switch (kind) {
    case TFI_BOOL:
      return {kind, datum.AsBool()};
    case TFI_INT:
      return {kind, datum.AsInt()};
    case TFI_FLOAT:
      return {kind, 0, datum.AsFloat()};
    case TFI_TEXT:
    case TFI_BYTES:
      return {kind, std::ssize(datum.AsString()), 0, datum.AsString().data()};
    case TFI_LIST:
    case TFI_TUPLE:
      return {kind, std::ssize(datum.AsList())};
    case TFI_OBJECT:
      return {kind, 0, 0, wrapper};
    case TFI_HOST:
      return {kind, 0, 0, &datum.AsHost()};
    default:
      return {kind};
  }
}

const TFI_Datum* TFI_DatumItem(const TFI_Datum* list, int64_t index) {
  return reinterpret_cast<const TFI_Datum*>(&list->datum.AsList()[index]);
}

TFI_Value* TFI_DatumToValue(const TFI_Datum* datum, TF_Status* status) {
  return Guarded(status, [&] { return new TFI_Value{datum->datum.AsValue()}; });
}

TFI_Datum* TFI_Invoke(const char* command, const TFI_Datum* arguments, TF_Status* status) {
  return Guarded(status, [&] { return new TFI_Datum{tf::RunCommand(command, arguments->datum)}; });
}

void TFI_Apply(const char* op_name, TFI_Values inputs, const TFI_Datum* attrs, const char* name,
               TFI_Sink outputs, TF_Status* status) {
  Guard(status, [&] {
    const tf::Op& op = tf::FindOp(op_name);
    const tf::Attrs named = attrs != nullptr ? tf::AttrsFromDatum(op, attrs->datum) : tf::Attrs();
    tf::Deliver(tf::Dispatch(op, ValuesFromC(inputs), named, name), outputs);
  });
}

bool TFI_IsTracing() { return tf::CurrentTrace() != nullptr; }
