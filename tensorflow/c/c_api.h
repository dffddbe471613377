// The C API: a subset of TensorFlow's, with the same declarations.
//
// - Objects are opaque. Each TF_NewX has a TF_DeleteX, and deleting null does nothing.
// - A function that can fail takes a TF_Status, and sets it on success as well.
// - Other pointers must not be null, unless a comment allows it or their array is empty.

#ifndef TENSORFLOW_C_C_API_H_
#define TENSORFLOW_C_C_API_H_

#include <stddef.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_graph.h"
#include "tensorflow/c/tf_status.h"
#include "tensorflow/c/tf_tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

// This library's version, which is not a TensorFlow release's.
TF_CAPI_EXPORT const char* TF_Version(void);

// A serialized protocol buffer. No function accepts one yet.
typedef struct TF_Buffer TF_Buffer;

typedef struct TF_SessionOptions TF_SessionOptions;

TF_CAPI_EXPORT TF_SessionOptions* TF_NewSessionOptions(void);
TF_CAPI_EXPORT void TF_DeleteSessionOptions(TF_SessionOptions* options);

// Runs a graph and holds its variables. Several threads may run it at once.
typedef struct TF_Session TF_Session;

// The session also sees nodes that are added later. It keeps neither pointer.
TF_CAPI_EXPORT TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* options,
                                         TF_Status* status);

// Frees the variables. Later runs fail with TF_FAILED_PRECONDITION.
TF_CAPI_EXPORT void TF_CloseSession(TF_Session* session, TF_Status* status);
// No run may be in progress. `status` may be null.
TF_CAPI_EXPORT void TF_DeleteSession(TF_Session* session, TF_Status* status);

// Feeds `input_values` to `inputs`, computes `outputs`, and runs `target_opers`.
// The caller keeps the inputs, and must delete the tensors put in `output_values`. After a failure
// those are all null. `run_options` and `run_metadata` must be null (TF_UNIMPLEMENTED).
TF_CAPI_EXPORT void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options,
                                  const TF_Output* inputs, TF_Tensor* const* input_values,
                                  int ninputs, const TF_Output* outputs, TF_Tensor** output_values,
                                  int noutputs, const TF_Operation* const* target_opers,
                                  int ntargets, TF_Buffer* run_metadata, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_C_API_H_
