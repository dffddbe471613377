#include "tensorflow/c/eager/c_api.h"

#include <algorithm>
#include <new>
#include <string>
#include <utility>

#include "tensorflow/c/eager/objects.h"
#include "tensorflow/c/graph_state.h"
#include "tensorflow/core/exchange/config.h"
#include "tensorflow/core/framework/device_name.h"
#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/runtime/run_context.h"

struct TFE_ContextOptions {
  std::string config;
  TFE_ContextDevicePlacementPolicy policy = TFE_DEVICE_PLACEMENT_SILENT;
};

namespace tf {
namespace {

// The shared_name with which TensorFlow's programs ask for a variable of their own.
constexpr std::string_view kAnonymousName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

bool NamesVariable(const OpCall& call) {
  if (call.op().name != "VarHandleOp") return false;
  const std::string& name = call.attr("shared_name").AsString();
  return !name.empty() && name != kAnonymousName;
}

// Runs an op that no custom device takes: on the task that it belongs to, or in this process.
Values RunPlainly(const TFE_Op& op, const OpCall& call) {
  std::vector<Operand> operands;
  for (const TFE_TensorHandle& input : op.inputs)
    operands.push_back(Handle::Of(input.value).tensor());
  const std::vector<TensorSpec> specs = call.InferOutputs(operands);
  KernelSite site = {.variables = NamesVariable(call) ? &op.context->variables : nullptr,
                     .device = op.device};
  RunContext run;
  Cluster::Results tensors;
  run.cluster = op.context->seat().member;
  if (run.cluster != nullptr) {
    site.run = &run;
    tensors = run.cluster->RunOp(call, operands, site);
  }
  if (!tensors) RunKernel(call, operands, specs, tensors.emplace(specs.size()), site);
  Values outputs;
  for (Tensor& tensor : *tensors) outputs.push_back(Handle::Eager(std::move(tensor)));
  return outputs;
}

int ListLength(TFE_Op* op, std::vector<ArgDef> OpDef::* args, const char* name, TF_Status* status) {
  int length = -1;
  Guard(status, [&] { length = LengthOf(op->call(), op->builder.op().*args, name); });
  return length;
}

void ChangeFunctions(TFE_Context* ctx, TF_Status* status,
                     FunctionRef<void(FunctionLibrary&)> change) {
  Guard(status, [&] {
    const std::lock_guard lock(ctx->functions.mutex);
    change(ctx->functions.library);
  });
}

}  // namespace
}  // namespace tf

using tf::Guard;
using tf::Guarded;
using tf::ValueOf;

TFE_ContextOptions* TFE_NewContextOptions() { return new (std::nothrow) TFE_ContextOptions; }

void TFE_DeleteContextOptions(TFE_ContextOptions* options) { delete options; }

void TFE_ContextOptionsSetConfig(TFE_ContextOptions* options, const void* proto, size_t length,
                                 TF_Status* status) {
  Guard(status, [&] {
    tf::CheckConfigProto(tf::BytesFromC(proto, length));
    options->config = tf::BytesFromC(proto, length);
  });
}

void TFE_ContextOptionsSetAsync(TFE_ContextOptions*, unsigned char) {}

void TFE_ContextOptionsSetDevicePlacementPolicy(TFE_ContextOptions* options,
                                                TFE_ContextDevicePlacementPolicy policy) {
  options->policy = policy;
}

TFE_Context* TFE_NewContext(const TFE_ContextOptions* options, TF_Status* status) {
  return Guarded(status, [&] {
    tf::Require(options != nullptr, "the options are null");
    tf::SessionOptionsFromProto(options->config);
    if (options->policy != TFE_DEVICE_PLACEMENT_SILENT && tf::UsesGpu()) {
      tf::Fail(tf::Code::kUnimplemented,
               "with a GPU, only TFE_DEVICE_PLACEMENT_SILENT is supported");
    }
    return new TFE_Context{options->policy};
  });
}

void TFE_DeleteContext(TFE_Context* ctx) { delete ctx; }

TF_DeviceList* TFE_ContextListDevices(TFE_Context* ctx, TF_Status* status) {
  return Guarded(status, [&] {
    const auto peers = ctx->seat().peers;
    return tf::ListDevices(peers != nullptr ? peers->others() : std::vector<std::string>());
  });
}

TFE_ContextDevicePlacementPolicy TFE_ContextGetDevicePlacementPolicy(TFE_Context* ctx) {
  return ctx->policy;
}

void TFE_ContextAddFunction(TFE_Context* ctx, TF_Function* function, TF_Status* status) {
  tf::ChangeFunctions(ctx, status,
                      [&](tf::FunctionLibrary& library) { AddFunction(library, function); });
}

void TFE_ContextAddFunctionDef(TFE_Context* ctx, const char* proto, size_t length,
                               TF_Status* status) {
  TF_Function* function = TF_FunctionImportFunctionDef(proto, length, status);
  if (function != nullptr) TFE_ContextAddFunction(ctx, function, status);
  TF_DeleteFunction(function);
}

void TFE_ContextRemoveFunction(TFE_Context* ctx, const char* name, TF_Status* status) {
  tf::ChangeFunctions(ctx, status, [&](tf::FunctionLibrary& library) { library.Remove(name); });
}

unsigned char TFE_ContextHasFunction(TFE_Context* ctx, const char* name) {
  const std::lock_guard lock(ctx->functions.mutex);
  return ctx->functions.library.Has(name);
}

TFE_Op* TFE_NewOp(TFE_Context* ctx, const char* name, TF_Status* status) {
  return Guarded(status, [&] {
    auto op = std::make_unique<TFE_Op>(ctx, name);
    op->builder.Start(name, ctx->functions);
    return op.release();
  });
}

void TFE_DeleteOp(TFE_Op* op) { delete op; }

const char* TFE_OpGetName(const TFE_Op* op, TF_Status* status) {
  return Guarded(status, [&] { return op->name.c_str(); });
}

TFE_Context* TFE_OpGetContext(const TFE_Op* op, TF_Status* status) {
  return Guarded(status, [&] { return op->context; });
}

void TFE_OpSetDevice(TFE_Op* op, const char* name, TF_Status* status) {
  Guard(status,
        [&] { op->device = tf::DeviceName::Parse(name != nullptr ? name : "").ToString(); });
}

const char* TFE_OpGetDevice(const TFE_Op* op, TF_Status* status) {
  return Guarded(status, [&] { return op->device.c_str(); });
}

void TFE_OpAddInput(TFE_Op* op, TFE_TensorHandle* input, TF_Status* status) {
  Guard(status, [&] {
    op->inputs.push_back({ValueOf(input)});
    op->builder.NoteInput();
  });
}

void TFE_OpAddInputList(TFE_Op* op, TFE_TensorHandle** inputs, int count, TF_Status* status) {
  Guard(status, [&] {
    std::vector<tf::DType> types;
    for (const TFE_TensorHandle* input : tf::SpanFromC(inputs, count))
      types.push_back(ValueOf(input)->operand().dtype);
    for (int i = 0; i < count; ++i) op->inputs.push_back(*inputs[i]);
    op->builder.NoteInputList(std::move(types));
  });
}

int TFE_OpGetFlatInputCount(const TFE_Op* op, TF_Status* status) {
  return Guarded(status, [&] { return static_cast<int>(op->inputs.size()); });
}

TFE_TensorHandle* TFE_OpGetFlatInput(const TFE_Op* op, int index, TF_Status* status) {
  return Guarded(status, [&] {
    tf::Require(index >= 0 && index < std::ssize(op->inputs), "the op has no input ", index);
    return &op->inputs[index];
  });
}

int TFE_OpGetInputLength(TFE_Op* op, const char* name, TF_Status* status) {
  return tf::ListLength(op, &tf::OpDef::inputs, name, status);
}

int TFE_OpGetOutputLength(TFE_Op* op, const char* name, TF_Status* status) {
  return tf::ListLength(op, &tf::OpDef::outputs, name, status);
}

TF_AttrType TFE_OpGetAttrType(TFE_Op* op, const char* attr_name, unsigned char* is_list,
                              TF_Status* status) {
  return Guarded(status, [&] {
    const tf::Op& def = op->builder.op();
    const tf::KindInC kind = tf::KindToC(def.attrs[def.FindAttr(attr_name)].kind);
    *is_list = kind.is_list;
    return kind.type;
  });
}

TF_AttrType TFE_OpNameGetAttrType(TFE_Context* ctx, const char* name, const char* attr_name,
                                  unsigned char* is_list, TF_Status* status) {
  const std::unique_ptr<TFE_Op> op(TFE_NewOp(ctx, name, status));
  return op != nullptr ? TFE_OpGetAttrType(op.get(), attr_name, is_list, status) : TF_ATTR_INT;
}

void TFE_Execute(TFE_Op* op, TFE_TensorHandle** retvals, int* num_retvals, TF_Status* status) {
  const int room = std::exchange(*num_retvals, 0);
  Guard(status, [&] {
    const tf::OpCall call = op->call();
    int64_t count = 0;
    for (const tf::ArgDef& output : call.op().outputs) count += call.Length(output);
    tf::Require(count <= room, op->name, " has ", count, " outputs, but there is room for ", room);
    tf::Values inputs;
    for (const TFE_TensorHandle& input : op->inputs) inputs.push_back(input.value);
    const auto custom = op->context->custom_devices.Run(op->name, call, inputs, op->device);
    std::vector<std::unique_ptr<TFE_TensorHandle>> handles;
    for (const tf::Value& output : custom ? *custom : tf::RunPlainly(*op, call))
      handles.emplace_back(new TFE_TensorHandle{output});
    for (auto& handle : handles) retvals[(*num_retvals)++] = handle.release();
  });
  op->inputs.clear();
  op->builder.ForgetInputs();
}
