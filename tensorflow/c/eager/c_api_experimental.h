// Custom devices, and changes to a cluster. The conventions are those of tensorflow/c/c_api.h.

#ifndef TENSORFLOW_C_EAGER_C_API_EXPERIMENTAL_H_
#define TENSORFLOW_C_EAGER_C_API_EXPERIMENTAL_H_

#include <stdbool.h>

#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
#define TFE_BY_DEFAULT(value) = value
extern "C" {
#else
#define TFE_BY_DEFAULT(value)
#endif

// Like TFE_ContextSetServerDef, for a context that has a cluster: tasks may come, go or move. The
// variables on the tasks that stay remain good, and those tasks learn the new addresses.
TF_CAPI_EXPORT void TFE_ContextUpdateServerDef(TFE_Context* ctx, int keep_alive_secs,
                                               const void* proto, size_t proto_len,
                                               TF_Status* status);
// Whether a task, such as "/job:worker/replica:0/task:1", answers now.
TF_CAPI_EXPORT bool TFE_ContextCheckAlive(TFE_Context* ctx, const char* worker_name,
                                          TF_Status* status);

// All the attrs of an op.
typedef struct TFE_OpAttrs TFE_OpAttrs;

// The op owns the result.
TF_CAPI_EXPORT const TFE_OpAttrs* TFE_OpGetAttrs(const TFE_Op* op);
// Gives `op` those of the attrs that it has no value for.
TF_CAPI_EXPORT void TFE_OpAddAttrs(TFE_Op* op, const TFE_OpAttrs* attrs);
// Fills an empty buffer with a NameAttrList, which has the op's name too.
TF_CAPI_EXPORT void TFE_OpAttrsSerialize(const TFE_OpAttrs* attrs, TF_Buffer* buf,
                                         TF_Status* status);

#define TFE_CUSTOM_DEVICE_VERSION 4

// What a custom device does. The handles that its functions are given stay the caller's, and those
// that they return become the caller's. They may be called on several threads at once.
typedef struct TFE_CustomDevice {
  int version TFE_BY_DEFAULT(TFE_CUSTOM_DEVICE_VERSION);
  TFE_TensorHandle* (*copy_tensor_to_device)(TFE_Context* context, TFE_TensorHandle* tensor,
                                             TF_Status* status, void* device_info);
  // The result must be on no custom device.
  TFE_TensorHandle* (*copy_tensor_from_device)(TFE_Context* context, TFE_TensorHandle* tensor,
                                               const char* target_device_name, TF_Status* status,
                                               void* device_info);
  // Fills `*num_outputs` handles. The op's inputs may be on any device. TFE_OpGetDevice gives this
  // device's name if the op asked for it, and is otherwise empty.
  void (*execute)(const TFE_Op* op, int* num_outputs, TFE_TensorHandle** outputs, TF_Status* s,
                  void* device_info);
  void (*delete_device)(void* device_info);
  // Never called, as this library has no packed handles. May be null.
  TFE_TensorHandle* (*pack)(TFE_Context* context, TFE_TensorHandle** handles, int num_handles,
                            TF_Status* s, void* device_info)TFE_BY_DEFAULT(nullptr);
  // Whether an op that did not ask for this device, but has inputs on it, runs on it. If this is
  // null it does, unless it asked for another device and none of those inputs is a resource.
  bool (*shall_pin_to_this_device)(const TFE_Op* op, TF_Status* s) TFE_BY_DEFAULT(nullptr);
} TFE_CustomDevice;

// `device_name` must be whole and new, as "/job:localhost/replica:0/task:0/device:MINE:0" is.
// `device.delete_device` is called once the context and the device's handles are all deleted, or
// at once after a failure.
TF_CAPI_EXPORT void TFE_RegisterCustomDevice(TFE_Context* ctx, TFE_CustomDevice device,
                                             const char* device_name, void* device_info,
                                             TF_Status* status);
TF_CAPI_EXPORT bool TFE_IsCustomDevice(TFE_Context* ctx, const char* device_name);

// What a tensor on a custom device can tell. Its shape is asked for when its handle is made.
typedef struct TFE_CustomDeviceTensorHandleMethods {
  int version TFE_BY_DEFAULT(TFE_CUSTOM_DEVICE_VERSION);
  int (*num_dims)(void* data, TF_Status* status);
  int64_t (*dim)(void* data, int dim_index, TF_Status* status);
  void (*deallocator)(void* data);
  // Never called: a tensor is copied from the device to be printed. May be null.
  TF_Buffer* (*summarize)(void* data, TF_Status* status)TFE_BY_DEFAULT(nullptr);
} TFE_CustomDeviceTensorHandle;

// The handle owns `data`, which is freed after a failure too. Once the context is deleted, all that
// may be done with the handle is to delete it.
TF_CAPI_EXPORT TFE_TensorHandle* TFE_NewCustomDeviceTensorHandle(
    TFE_Context* ctx, const char* device_name, TF_DataType dtype, void* data,
    TFE_CustomDeviceTensorHandle methods, TF_Status* status);
// That `data` for a handle on a custom device, and otherwise the address of the elements.
TF_CAPI_EXPORT void* TFE_TensorHandleDevicePointer(TFE_TensorHandle* h, TF_Status* status);

// What a shared library exports for tf.experimental.register_custom_device. It must call
// TFE_RegisterCustomDevice with these arguments. TensorFlow has no such convention.
TF_CAPI_EXPORT void TFE_InitCustomDevice(TFE_Context* ctx, const char* device_name,
                                         TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_EAGER_C_API_EXPERIMENTAL_H_
