// Functions and gradients.

#ifndef TENSORFLOW_C_TF_FUNCTION_H_
#define TENSORFLOW_C_TF_FUNCTION_H_

#include <stddef.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_graph.h"

#ifdef __cplusplus
extern "C" {
#endif

// A function's definition, which belongs to no graph.
typedef struct TF_Function TF_Function;
// There are none yet: pass null.
typedef struct TF_FunctionOptions TF_FunctionOptions;

// Makes a function of `opers`, or if `num_opers` is -1 of all nodes but those of `inputs`. Whatever
// they read must come from each other or be in `inputs`. `output_names` and `description` may be
// null. Returns null after a failure.
TF_CAPI_EXPORT TF_Function* TF_GraphToFunction(
    const TF_Graph* fn_body, const char* fn_name, unsigned char append_hash_to_fn_name,
    int num_opers, const TF_Operation* const* opers, int ninputs, const TF_Output* inputs,
    int noutputs, const TF_Output* outputs, const char* const* output_names,
    const TF_FunctionOptions* opts, const char* description, TF_Status* status);
// The same, with nodes that each call runs for their effects. Their names may be null.
TF_CAPI_EXPORT TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* fn_body, const char* fn_name, unsigned char append_hash_to_fn_name,
    int num_opers, const TF_Operation* const* opers, int ninputs, const TF_Output* inputs,
    int noutputs, const TF_Output* outputs, const char* const* output_names, int ncontrol_outputs,
    const TF_Operation* const* control_outputs, const char* const* control_output_names,
    const TF_FunctionOptions* opts, const char* description, TF_Status* status);
TF_CAPI_EXPORT TF_Function* TF_FunctionImportFunctionDef(const void* proto, size_t proto_len,
                                                         TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteFunction(TF_Function* func);

TF_CAPI_EXPORT const char* TF_FunctionName(TF_Function* func);
TF_CAPI_EXPORT void TF_FunctionToFunctionDef(TF_Function* func, TF_Buffer* output_func_def,
                                             TF_Status* status);
// These take and give a serialized AttrValue.
TF_CAPI_EXPORT void TF_FunctionSetAttrValueProto(TF_Function* func, const char* attr_name,
                                                 const void* proto, size_t proto_len,
                                                 TF_Status* status);
TF_CAPI_EXPORT void TF_FunctionGetAttrValueProto(TF_Function* func, const char* attr_name,
                                                 TF_Buffer* output_attr_value, TF_Status* status);

// Lets TF_NewOperation and TF_SetAttrFuncName use the function's name. `grad` may be null. It takes
// the function's arguments and then a gradient for each result, and returns one for each argument;
// it applies to the calls that are added later. Fails if the graph has a different function of
// either name, or a different gradient for `func`.
TF_CAPI_EXPORT void TF_GraphCopyFunction(TF_Graph* graph, const TF_Function* func,
                                         const TF_Function* grad, TF_Status* status);
TF_CAPI_EXPORT int TF_GraphNumFunctions(TF_Graph* graph);
// Gives copies, which the caller must delete, and returns how many.
TF_CAPI_EXPORT int TF_GraphGetFunctions(TF_Graph* graph, TF_Function** funcs, int max_func,
                                        TF_Status* status);

// Adds nodes for the gradient of the sum of `y` with respect to each of `x`, and puts those in
// `dy`. `dx` weights each of `y`; null means ones. Fails if no gradient reaches one of `x`.
TF_CAPI_EXPORT void TF_AddGradients(TF_Graph* graph, TF_Output* y, int ny, TF_Output* x, int nx,
                                    TF_Output* dx, TF_Status* status, TF_Output* dy);
// The new nodes are named "`prefix`/...", which must not be in use. Null picks a free prefix.
TF_CAPI_EXPORT void TF_AddGradientsWithPrefix(TF_Graph* graph, const char* prefix, TF_Output* y,
                                              int ny, TF_Output* x, int nx, TF_Output* dx,
                                              TF_Status* status, TF_Output* dy);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_FUNCTION_H_
