// The C API: a subset of TensorFlow's, with the same declarations.
//
// - Objects are opaque. Each TF_NewX has a TF_DeleteX, and deleting null does nothing.
// - A function that can fail takes a TF_Status, and sets it on success as well.
// - Other pointers must not be null, unless a comment allows it or their array is empty.

#ifndef TENSORFLOW_C_C_API_H_
#define TENSORFLOW_C_C_API_H_

#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_attrs.h"
#include "tensorflow/c/tf_attrtype.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_function.h"
#include "tensorflow/c/tf_graph.h"
#include "tensorflow/c/tf_graph_def.h"
#include "tensorflow/c/tf_server.h"
#include "tensorflow/c/tf_status.h"
#include "tensorflow/c/tf_tensor.h"
#include "tensorflow/c/tf_tstring.h"

#ifdef __cplusplus
extern "C" {
#endif

// This library's version, which is not a TensorFlow release's.
TF_CAPI_EXPORT const char* TF_Version(void);

// Loads a shared library with the schemes of experimental/filesystem/filesystem_interface.h.
TF_CAPI_EXPORT void TF_RegisterFilesystemPlugin(const char* plugin_filename, TF_Status* status);

typedef struct TF_SessionOptions TF_SessionOptions;

TF_CAPI_EXPORT TF_SessionOptions* TF_NewSessionOptions(void);
TF_CAPI_EXPORT void TF_DeleteSessionOptions(TF_SessionOptions* options);
// Takes a serialized ConfigProto. Fails with TF_UNIMPLEMENTED, naming the field, if it asks for
// something that the library cannot do.
TF_CAPI_EXPORT void TF_SetConfig(TF_SessionOptions* options, const void* proto, size_t proto_len,
                                 TF_Status* status);
// "" is this process, and "grpc://HOST:PORT" the task of a cluster that listens there. Nodes that
// name no task run on that one, and the cluster holds the variables.
TF_CAPI_EXPORT void TF_SetTarget(TF_SessionOptions* options, const char* target);

// Runs a graph and holds its variables. Several threads may run it at once.
typedef struct TF_Session TF_Session;

// The session also sees nodes that are added later. It keeps neither pointer.
TF_CAPI_EXPORT TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* options,
                                         TF_Status* status);

// Loads the SavedModel in the folder `export_dir`, and returns a session in which its variables are
// restored and its tables filled. `tags`, usually just "serve", choose among its graphs. `graph`
// gets the nodes that the signatures need. `meta_graph_def` may be null, or else empty; it gets the
// MetaGraphDef, whose signatures name the tensors. `run_options` may be null. After a failure the
// result is null and the status names the file; `graph` may have got nodes even so.
TF_CAPI_EXPORT TF_Session* TF_LoadSessionFromSavedModel(const TF_SessionOptions* session_options,
                                                        const TF_Buffer* run_options,
                                                        const char* export_dir,
                                                        const char* const* tags, int tags_len,
                                                        TF_Graph* graph, TF_Buffer* meta_graph_def,
                                                        TF_Status* status);

// Frees the variables. Later runs fail with TF_FAILED_PRECONDITION.
TF_CAPI_EXPORT void TF_CloseSession(TF_Session* session, TF_Status* status);
// No run may be in progress. `status` may be null.
TF_CAPI_EXPORT void TF_DeleteSession(TF_Session* session, TF_Status* status);

// Feeds `input_values` to `inputs`, computes `outputs`, and runs `target_opers`.
// The caller keeps the inputs, and must delete the tensors put in `output_values`. After a failure
// those are all null. `run_options` is a serialized RunOptions, and `run_metadata` gets a
// RunMetadata; both may be null.
TF_CAPI_EXPORT void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options,
                                  const TF_Output* inputs, TF_Tensor* const* input_values,
                                  int ninputs, const TF_Output* outputs, TF_Tensor** output_values,
                                  int noutputs, const TF_Operation* const* target_opers,
                                  int ntargets, TF_Buffer* run_metadata, TF_Status* status);

// It owns the strings that it gives.
typedef struct TF_DeviceList TF_DeviceList;

TF_CAPI_EXPORT TF_DeviceList* TF_SessionListDevices(TF_Session* session, TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteDeviceList(TF_DeviceList* list);
TF_CAPI_EXPORT int TF_DeviceListCount(const TF_DeviceList* list);
// Such as "/job:localhost/replica:0/task:0/device:CPU:0", and "CPU".
TF_CAPI_EXPORT const char* TF_DeviceListName(const TF_DeviceList* list, int index,
                                             TF_Status* status);
TF_CAPI_EXPORT const char* TF_DeviceListType(const TF_DeviceList* list, int index,
                                             TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_C_API_H_
