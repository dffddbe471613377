// What the Python binding needs beyond the public API. Private: it may change in any release.
// The conventions are those of c_api.h. Traces and recording tapes belong to the calling thread.

#ifndef TENSORFLOW_C_INTERNAL_BINDING_API_H_
#define TENSORFLOW_C_INTERNAL_BINDING_API_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

// Refines a status's code: 0 nothing, 1 a wrong type, 2 a value out of scope, 3 no gradient.
TF_CAPI_EXPORT int TFI_StatusCause(const TF_Status* status);

// The hooks are called around long work, on the thread that asked for it.
TF_CAPI_EXPORT void TFI_SetLongWorkHooks(void* (*before)(void), void (*after)(void*));
TF_CAPI_EXPORT void TFI_SetThreadBudget(int threads, TF_Status* status);
TF_CAPI_EXPORT int TFI_RequestedThreadBudget(void);

// Calls `visit` for each op, and after it for each of its parts:
//   role "op":                name, doc, ""
//   role "input" or "output": name, its type or type attr, its length attr or ""
//   role "attr":              name, kind, "optional" or ""
typedef void (*TFI_OpVisitor)(void* context, const char* role, const char* name, const char* first,
                              const char* second);
TF_CAPI_EXPORT void TFI_VisitOps(TFI_OpVisitor visit, void* context, TF_Status* status);

// A computed or symbolic tensor.
typedef struct TFI_Value TFI_Value;

// The pointers are valid for as long as the value is.
typedef struct TFI_ValueInfo {
  uint64_t id;
  TF_DataType dtype;
  int rank;  // -1 if it is unknown, like a size.
  const int64_t* dims;
  bool symbolic;
  bool has_data;
  const void* data;
  size_t byte_size;
} TFI_ValueInfo;

// Copies `data`. While tracing, the result is symbolic.
TF_CAPI_EXPORT TFI_Value* TFI_NewConstant(TF_DataType dtype, const int64_t* dims, int rank,
                                          const void* data, size_t byte_size, TF_Status* status);
// Returns the handle of a variable that is initialized at once, even while tracing.
TF_CAPI_EXPORT TFI_Value* TFI_NewVariable(const TFI_Value* initial, bool trainable,
                                          TF_Status* status);
// Computes a symbolic value that depends on no argument of its function.
TF_CAPI_EXPORT TFI_Value* TFI_Evaluate(const TFI_Value* value, TF_Status* status);
TF_CAPI_EXPORT void TFI_DeleteValue(TFI_Value* value);
TF_CAPI_EXPORT TFI_ValueInfo TFI_DescribeValue(const TFI_Value* value);

typedef struct TFI_Values {
  const TFI_Value* const* items;
  size_t count;
} TFI_Values;

// Receives a call's results in order, and owns them. It must not throw.
typedef struct TFI_Sink {
  void (*put)(void* context, TFI_Value* value);
  void* context;
} TFI_Sink;

// The op's definition says whether an int is a type, and whether a list is a shape.
typedef struct TFI_Attr {
  const char* name;
  enum { TFI_BOOL, TFI_INT, TFI_FLOAT, TFI_STRING, TFI_LIST, TFI_TENSOR } kind;
  int64_t number;  // Also the length of a string or list; -1 is a shape of unknown rank.
  double real;
  const void* pointer;
} TFI_Attr;

// Runs an op, or adds it to the innermost trace under `name`, which may be empty.
TF_CAPI_EXPORT void TFI_Apply(const char* op, TFI_Values inputs, const TFI_Attr* attrs,
                              size_t num_attrs, const char* name, TFI_Sink outputs,
                              TF_Status* status);

typedef struct TFI_Function TFI_Function;

TF_CAPI_EXPORT bool TFI_IsTracing(void);
TF_CAPI_EXPORT void TFI_PushTrace(TF_Status* status);
TF_CAPI_EXPORT void TFI_PopTrace(TF_Status* status);
// These two work on the innermost trace. The argument gets the type and shape of `like`.
TF_CAPI_EXPORT TFI_Value* TFI_AddArgument(const TFI_Value* like, TF_Status* status);
TF_CAPI_EXPORT TFI_Function* TFI_NewFunction(TFI_Values results, TF_Status* status);
TF_CAPI_EXPORT void TFI_DeleteFunction(TFI_Function* function);
TF_CAPI_EXPORT void TFI_CallFunction(const TFI_Function* function, TFI_Values arguments,
                                     TFI_Sink results, TF_Status* status);

typedef struct TFI_Tape TFI_Tape;

TF_CAPI_EXPORT TFI_Tape* TFI_NewTape(bool persistent, bool watch_trainable, TF_Status* status);
TF_CAPI_EXPORT void TFI_DeleteTape(TFI_Tape* tape);
TF_CAPI_EXPORT void TFI_SetRecording(TFI_Tape* tape, bool recording, TF_Status* status);
TF_CAPI_EXPORT void TFI_Watch(TFI_Tape* tape, const TFI_Value* value, TF_Status* status);
// The ids of the watched variables' handles; valid until the tape next records.
TF_CAPI_EXPORT const uint64_t* TFI_WatchedVariables(const TFI_Tape* tape, size_t* count);
// There is one seed for each target, and it may be null. So may a gradient.
TF_CAPI_EXPORT void TFI_Gradient(TFI_Tape* tape, TFI_Values targets, TFI_Values sources,
                                 TFI_Values seeds, TFI_Sink gradients, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_INTERNAL_BINDING_API_H_
