#ifndef TENSORFLOW_C_TF_TENSOR_H_
#define TENSORFLOW_C_TF_TENSOR_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

// A dense array in row-major order. Whoever makes a TF_STRING tensor must free its TF_TStrings;
// those of a tensor from the library go with it.
typedef struct TF_Tensor TF_Tensor;

// Wraps `data`, which the tensor then owns: `deallocator`, unless it is null, is called once the
// library no longer needs the memory. That may be at once, since misaligned data is copied.
// Returns null, after calling the deallocator, if the type is unsupported, a size is negative,
// `len` is too small for the shape, or strings are misaligned.
TF_CAPI_EXPORT TF_Tensor* TF_NewTensor(TF_DataType type, const int64_t* dims, int num_dims,
                                       void* data, size_t len,
                                       void (*deallocator)(void* data, size_t len, void* arg),
                                       void* deallocator_arg);

// Allocates a tensor for the caller to fill. Returns null as TF_NewTensor does, or if memory is
// out.
TF_CAPI_EXPORT TF_Tensor* TF_AllocateTensor(TF_DataType type, const int64_t* dims, int num_dims,
                                            size_t len);

TF_CAPI_EXPORT void TF_DeleteTensor(TF_Tensor* tensor);

TF_CAPI_EXPORT TF_DataType TF_TensorType(const TF_Tensor* tensor);
TF_CAPI_EXPORT int TF_NumDims(const TF_Tensor* tensor);
// -1 if there is no such axis.
TF_CAPI_EXPORT int64_t TF_Dim(const TF_Tensor* tensor, int dim_index);
TF_CAPI_EXPORT int64_t TF_TensorElementCount(const TF_Tensor* tensor);
TF_CAPI_EXPORT size_t TF_TensorByteSize(const TF_Tensor* tensor);

// Valid until the tensor is deleted. Writing through it never changes a graph or a variable.
TF_CAPI_EXPORT void* TF_TensorData(const TF_Tensor* tensor);

// Does nothing unless the shape has as many elements as the tensor.
TF_CAPI_EXPORT void TF_SetShape(TF_Tensor* tensor, const int64_t* dims, int num_dims);
// Makes `to` show the memory of `from` under a type and a shape that take as many bytes.
TF_CAPI_EXPORT void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType type, TF_Tensor* to,
                                         const int64_t* new_dims, int num_new_dims,
                                         TF_Status* status);
// Replaces the contents of `to` with those of a serialized TensorProto.
TF_CAPI_EXPORT void TF_TensorFromProto(const TF_Buffer* from, TF_Tensor* to, TF_Status* status);
// Returns `tensor` if nothing else shares its memory, and otherwise null.
TF_CAPI_EXPORT TF_Tensor* TF_TensorMaybeMove(TF_Tensor* tensor);
// The alignment that is fastest. Kernels need only that of an element, which every tensor has.
TF_CAPI_EXPORT size_t TF_TensorDefaultAlignment(void);
TF_CAPI_EXPORT bool TF_TensorIsAligned(const TF_Tensor* tensor);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_TENSOR_H_
