#include "tensorflow/c/internal/binding_api.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tensorflow/c/objects.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/platform/threads.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/function.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/tape.h"
#include "tensorflow/core/runtime/trace.h"

struct TFI_Value {
  tf::Value value;
};

struct TFI_Function {
  tf::Function function;
};

struct TFI_Tape {
  std::shared_ptr<tf::Tape> tape;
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

AttrValue AttrFromC(const Op& op, const TFI_Attr& attr) {
  const AttrKind wanted = op.attrs[op.FindAttr(attr.name)].kind;
  switch (attr.kind) {
    case TFI_Attr::TFI_BOOL:
      return attr.number != 0;
    case TFI_Attr::TFI_INT:
      return wanted == AttrKind::kType ? AttrValue(DTypeFromNumber(attr.number)) : attr.number;
    case TFI_Attr::TFI_FLOAT:
      return static_cast<float>(attr.real);
    case TFI_Attr::TFI_STRING:
      return std::string(static_cast<const char*>(attr.pointer), attr.number);
    case TFI_Attr::TFI_LIST: {
      const auto* items = static_cast<const int64_t*>(attr.pointer);
      if (wanted == AttrKind::kInts && attr.number >= 0) return Ints(items, items + attr.number);
      return ShapeFromC(items, static_cast<int>(attr.number));
    }
    case TFI_Attr::TFI_TENSOR:
      return Evaluate(static_cast<const TFI_Value*>(attr.pointer)->value);
  }
  Fail(Code::kInternal, "attr '", attr.name, "' is of no known kind");
}

Trace& InnermostTrace() {
  if (CurrentTrace() == nullptr) Fail(Code::kFailedPrecondition, "nothing is being traced");
  return *CurrentTrace();
}

void VisitArgs(const Op& op, const char* role, const std::vector<ArgDef>& args, TFI_OpVisitor visit,
               void* context) {
  for (const ArgDef& arg : args) {
    const std::string type = arg.type_attr >= 0 ? op.attrs[arg.type_attr].name : Join({arg.dtype});
    visit(context, role, arg.name.c_str(), type.c_str(),
          arg.count_attr >= 0 ? op.attrs[arg.count_attr].name.c_str() : "");
  }
}

}  // namespace
}  // namespace tf

using tf::Guard;
using tf::Guarded;
using tf::ValuesFromC;

int TFI_StatusCause(const TF_Status* status) { return static_cast<int>(status->cause); }

void TFI_SetLongWorkHooks(void* (*before)(), void (*after)(void*)) {
  tf::SetLongWorkHooks(before, after);
}

void TFI_SetThreadBudget(int threads, TF_Status* status) {
  Guard(status, [&] { tf::SetThreadBudget(threads); });
}

int TFI_RequestedThreadBudget() { return tf::RequestedThreadBudget(); }

void TFI_VisitOps(TFI_OpVisitor visit, void* context, TF_Status* status) {
  Guard(status, [&] {
    for (const tf::Op* op : tf::AllOps()) {
      visit(context, "op", op->name.c_str(), op->doc, "");
      tf::VisitArgs(*op, "input", op->inputs, visit, context);
      tf::VisitArgs(*op, "output", op->outputs, visit, context);
      for (const tf::AttrDef& attr : op->attrs) {
        visit(context, "attr", attr.name.c_str(), tf::AttrKindName(attr.kind),
              attr.default_value.kind() != tf::AttrKind::kUnset ? "optional" : "");
      }
    }
  });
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

TFI_Value* TFI_NewVariable(const TFI_Value* initial, bool trainable, TF_Status* status) {
  return Guarded(status, [&] {
    const tf::Tensor value = tf::Evaluate(initial->value);
    tf::Tensor handle = tf::Variable::NewHandle(value.dtype(), value.shape());
    tf::Variable::FromHandle(handle).Assign(value);
    return new TFI_Value{tf::Handle::Eager(std::move(handle), trainable)};
  });
}

TFI_Value* TFI_Evaluate(const TFI_Value* value, TF_Status* status) {
  return Guarded(status,
                 [&] { return new TFI_Value{tf::Handle::Eager(tf::Evaluate(value->value))}; });
}

void TFI_DeleteValue(TFI_Value* value) { delete value; }

TFI_ValueInfo TFI_DescribeValue(const TFI_Value* value) {
  const tf::Handle& handle = tf::Handle::Of(value->value);
  const tf::Operand operand = handle.operand();
  const bool has_data = operand.value != nullptr && operand.dtype != tf::DType::kResource;
  return {.id = handle.id(),
          .dtype = static_cast<TF_DataType>(operand.dtype),
          .rank = operand.shape->rank(),
          .dims = operand.shape->dims().data(),
          .symbolic = handle.trace() != nullptr,
          .has_data = has_data,
          .data = has_data ? operand.value->data() : nullptr,
          .byte_size = has_data ? operand.value->byte_size() : 0};
}

void TFI_Apply(const char* op_name, TFI_Values inputs, const TFI_Attr* attrs, size_t num_attrs,
               const char* name, TFI_Sink outputs, TF_Status* status) {
  Guard(status, [&] {
    const tf::Op& op = tf::FindOp(op_name);
    tf::Attrs named;
    for (size_t i = 0; i < num_attrs; ++i) {
      named.push_back({attrs[i].name, tf::AttrFromC(op, attrs[i])});
    }
    tf::Deliver(tf::Dispatch(op, ValuesFromC(inputs), named, name), outputs);
  });
}

bool TFI_IsTracing() { return tf::CurrentTrace() != nullptr; }

void TFI_PushTrace(TF_Status* status) {
  Guard(status, [] { tf::PushTrace(std::make_shared<tf::Trace>()); });
}

void TFI_PopTrace(TF_Status* status) {
  Guard(status, [] { tf::PopTrace(); });
}

TFI_Value* TFI_AddArgument(const TFI_Value* like, TF_Status* status) {
  return Guarded(status, [&] {
    const tf::Operand operand = like->value->operand();
    return new TFI_Value{tf::InnermostTrace().AddArgument(operand.dtype, *operand.shape)};
  });
}

TFI_Function* TFI_NewFunction(TFI_Values results, TF_Status* status) {
  return Guarded(status, [&] {
    return new TFI_Function{{tf::InnermostTrace().shared_from_this(), ValuesFromC(results)}};
  });
}

void TFI_DeleteFunction(TFI_Function* function) { delete function; }

void TFI_CallFunction(const TFI_Function* function, TFI_Values arguments, TFI_Sink results,
                      TF_Status* status) {
  Guard(status, [&] { tf::Deliver(function->function.Call(ValuesFromC(arguments)), results); });
}

TFI_Tape* TFI_NewTape(bool persistent, bool watch_trainable, TF_Status* status) {
  return Guarded(status, [&] {
    return new TFI_Tape{std::make_shared<tf::Tape>(persistent, watch_trainable)};
  });
}

void TFI_DeleteTape(TFI_Tape* tape) { delete tape; }

void TFI_SetRecording(TFI_Tape* tape, bool recording, TF_Status* status) {
  Guard(status,
        [&] { recording ? tf::StartRecording(tape->tape) : tf::StopRecording(*tape->tape); });
}

void TFI_Watch(TFI_Tape* tape, const TFI_Value* value, TF_Status* status) {
  Guard(status, [&] { tape->tape->Watch(value->value); });
}

const uint64_t* TFI_WatchedVariables(const TFI_Tape* tape, size_t* count) {
  *count = tape->tape->watched_variables().size();
  return tape->tape->watched_variables().data();
}

void TFI_Gradient(TFI_Tape* tape, TFI_Values targets, TFI_Values sources, TFI_Values seeds,
                  TFI_Sink gradients, TF_Status* status) {
  Guard(status, [&] {
    tf::Require(seeds.count == targets.count, "there are ", targets.count, " targets, but ",
                seeds.count, " output gradients");
    tf::Deliver(tape->tape->Gradient(tf::Dispatcher(), ValuesFromC(targets), ValuesFromC(sources),
                                     ValuesFromC(seeds)),
                gradients);
  });
}
