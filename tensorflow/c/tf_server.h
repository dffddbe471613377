// A task of a cluster, within this process. docs/framework/clusters.md says what that needs, and
// why only those whom you trust must be able to connect to it.

#ifndef TENSORFLOW_C_TF_SERVER_H_
#define TENSORFLOW_C_TF_SERVER_H_

#include <stddef.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

// Thread-safe.
typedef struct TF_Server TF_Server;

// Takes a serialized ServerDef, and the port at its task's address. It does not serve yet.
// Fails with TF_FAILED_PRECONDITION if libtensorflow_grpc.so.1 cannot be loaded.
TF_CAPI_EXPORT TF_Server* TF_NewServer(const void* proto, size_t proto_len, TF_Status* status);
// Begins to serve, unless it has. A server that has stopped cannot start again.
TF_CAPI_EXPORT void TF_ServerStart(TF_Server* server, TF_Status* status);
// Cancels the work under way, waits for its end, and frees the port.
TF_CAPI_EXPORT void TF_ServerStop(TF_Server* server, TF_Status* status);
// Waits for as long as it serves.
TF_CAPI_EXPORT void TF_ServerJoin(TF_Server* server, TF_Status* status);
// Such as "grpc://localhost:2222", for TF_SetTarget. The server owns it.
TF_CAPI_EXPORT const char* TF_ServerTarget(TF_Server* server);
// Stops it first. No other thread may be in a call on it.
TF_CAPI_EXPORT void TF_DeleteServer(TF_Server* server);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_SERVER_H_
