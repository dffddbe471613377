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

struct TFE_ContextOptions {
  std::string config;
  TFE_ContextDevicePlacementPolicy policy = TFE_DEVICE_PLACEMENT_SILENT;
};

namespace tf {
namespace {

// The shared_name with which TensorFlow's programs ask for a variable of their own.
constexpr std::string_view kAnonymousName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

const Tensor& TensorOf(const TFE_TensorHandle* handle) {
  Require(handle != nullptr, "the handle is null");
  return handle->tensor;
}

bool NamesVariable(const OpCall& call) {
  if (call.op().name != "VarHandleOp") return false;
  const std::string& name = call.attr("shared_name").AsString();
  return !name.empty() && name != kAnonymousName;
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
using tf::TensorOf;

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

TF_DeviceList* TFE_ContextListDevices(TFE_Context*, TF_Status* status) {
  return Guarded(status, [] { return tf::ListDevices(); });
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

TFE_TensorHandle* TFE_NewTensorHandle(const TF_Tensor* tensor, TF_Status* status) {
  return Guarded(status, [&] { return new TFE_TensorHandle{tf::TensorFromC(tensor)}; });
}

void TFE_DeleteTensorHandle(TFE_TensorHandle* h) { delete h; }

TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle* h) {
  return static_cast<TF_DataType>(h->tensor.dtype());
}

int TFE_TensorHandleNumDims(TFE_TensorHandle* h, TF_Status* status) {
  int rank = -1;
  Guard(status, [&] { rank = TensorOf(h).shape().rank(); });
  return rank;
}

int64_t TFE_TensorHandleNumElements(TFE_TensorHandle* h, TF_Status* status) {
  int64_t count = -1;
  Guard(status, [&] { count = TensorOf(h).size(); });
  return count;
}

int64_t TFE_TensorHandleDim(TFE_TensorHandle* h, int index, TF_Status* status) {
  int64_t size = -1;
  Guard(status, [&] {
    const tf::Shape& shape = TensorOf(h).shape();
    tf::Require(index >= 0 && index < shape.rank(), "the shape ", shape, " has no axis ", index);
    size = shape[index];
  });
  return size;
}

const char* TFE_TensorHandleDeviceName(TFE_TensorHandle* h, TF_Status* status) {
  return Guarded(status, [&] {
    static const auto* const names =
        new std::string[]{FullName(tf::Device::kCpu), FullName(tf::Device::kGpu)};
    return names[static_cast<int>(TensorOf(h).device())].c_str();
  });
}

const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle* h, TF_Status* status) {
  return TFE_TensorHandleDeviceName(h, status);
}

TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle* h, TF_Status* status) {
  return Guarded(status, [&] { return new TFE_TensorHandle{TensorOf(h)}; });
}

TFE_TensorHandle* TFE_TensorHandleCopyToDevice(TFE_TensorHandle* h, TFE_Context*,
                                               const char* device_name, TF_Status* status) {
  return Guarded(status, [&] {
    const tf::DeviceName name = tf::DeviceName::Parse(device_name);
    const bool to_gpu = name.type == "GPU" && tf::UsesGpu();
    tf::Require((to_gpu || name.type == "CPU") && name.index <= 0 &&
                    (name.job.empty() || name.job == "localhost"),
                "there is no device '", device_name, "'");
    return new TFE_TensorHandle{TensorOf(h).On(to_gpu ? tf::Device::kGpu : tf::Device::kCpu)};
  });
}

TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle* h, TF_Status* status) {
  return Guarded(status, [&] { return tf::TensorToC(TensorOf(h)).release(); });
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
    op->inputs.push_back({TensorOf(input)});
    op->builder.NoteInput();
  });
}

void TFE_OpAddInputList(TFE_Op* op, TFE_TensorHandle** inputs, int count, TF_Status* status) {
  Guard(status, [&] {
    std::vector<tf::DType> types;
    for (const TFE_TensorHandle* input : tf::SpanFromC(inputs, count))
      types.push_back(TensorOf(input).dtype());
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
    const std::vector<tf::Operand> operands = op->operands();
    const tf::OpCall call(op->builder.op(), operands, op->builder.attrs());
    const std::vector<tf::TensorSpec> specs = call.InferOutputs(operands);
    tf::Require(std::ssize(specs) <= room, op->name, " has ", std::ssize(specs),
                " outputs, but there is room for ", room);
    std::vector<tf::Tensor> outputs(specs.size());
    RunKernel(call, operands, specs, outputs,
              {.variables = tf::NamesVariable(call) ? &op->context->variables : nullptr,
               .device = op->device});
    std::vector<std::unique_ptr<TFE_TensorHandle>> handles;
    for (tf::Tensor& output : outputs)
      handles.push_back(std::make_unique<TFE_TensorHandle>(std::move(output)));
    for (auto& handle : handles) retvals[(*num_retvals)++] = handle.release();
  });
  op->inputs.clear();
  op->builder.ForgetInputs();
}
