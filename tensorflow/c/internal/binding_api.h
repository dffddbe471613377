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
// The `self` of the host's exception that the error began as, or null.
TF_CAPI_EXPORT void* TFI_StatusOrigin(const TF_Status* status);

// The hooks are called around long work, on the thread that asked for it.
TF_CAPI_EXPORT void TFI_SetLongWorkHooks(void* (*before)(void), void (*after)(void*));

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
} TFI_ValueInfo;

// Copies `data`. While tracing, the result is symbolic.
TF_CAPI_EXPORT TFI_Value* TFI_NewConstant(TF_DataType dtype, const int64_t* dims, int rank,
                                          const void* data, size_t byte_size, TF_Status* status);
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

// An argument or result of a command. datum.h describes it.
typedef struct TFI_Datum TFI_Datum;

typedef enum TFI_Kind {
  TFI_NONE,
  TFI_BOOL,
  TFI_INT,
  TFI_FLOAT,
  TFI_TEXT,
  TFI_BYTES,
  TFI_LIST,
  TFI_VALUE,
  TFI_OBJECT,
  TFI_HOST,
  TFI_TUPLE  // Like a list. The host may give a list in its place.
} TFI_Kind;

// A reference to an object of the host language. Its functions are called on any thread.
typedef struct TFI_HostObject {
  void* self;
  // Returns the result; or sets `status`, and returns null or the exception as a host object.
  TFI_Datum* (*call)(void* self, const TFI_Datum* arguments, TF_Status* status);
  void (*release)(void* self);
} TFI_HostObject;

// `number` is also the length of text, bytes or a list. `pointer` is to their characters, to an
// array of TFI_Datum*, a TFI_Value, the TFI_Datum that holds an object, or a TFI_HostObject.
typedef struct TFI_DatumView {
  TFI_Kind kind;
  int64_t number;
  double real;
  const void* pointer;
} TFI_DatumView;

// Copies what the view points to, and takes over a host object's reference.
TF_CAPI_EXPORT TFI_Datum* TFI_NewDatum(TFI_DatumView view, TF_Status* status);
TF_CAPI_EXPORT void TFI_DeleteDatum(TFI_Datum* datum);
// The view of a list or a value has no pointer: use the two functions below.
TF_CAPI_EXPORT TFI_DatumView TFI_ViewDatum(const TFI_Datum* datum);
TF_CAPI_EXPORT const TFI_Datum* TFI_DatumItem(const TFI_Datum* list, int64_t index);
TF_CAPI_EXPORT TFI_Value* TFI_DatumToValue(const TFI_Datum* datum, TF_Status* status);

TF_CAPI_EXPORT TFI_Datum* TFI_Invoke(const char* command, const TFI_Datum* arguments,
                                     TF_Status* status);

// Runs an op, or adds it to the innermost trace under `name`, which may be empty. `attrs` is null,
// or a list of alternating names and values.
TF_CAPI_EXPORT void TFI_Apply(const char* op, TFI_Values inputs, const TFI_Datum* attrs,
                              const char* name, TFI_Sink outputs, TF_Status* status);

TF_CAPI_EXPORT bool TFI_IsTracing(void);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_INTERNAL_BINDING_API_H_
