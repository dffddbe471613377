#ifndef TENSORFLOW_C_TF_TSTRING_H_
#define TENSORFLOW_C_TF_TSTRING_H_

#include <stddef.h>

#include "tensorflow/c/c_api_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum TF_TString_Type {
  TF_TSTR_SMALL = 0,   // The text is inside the object.
  TF_TSTR_LARGE = 1,   // It owns memory.
  TF_TSTR_OFFSET = 2,  // This library makes none of these.
  TF_TSTR_VIEW = 3,    // It points to somebody else's.
  TF_TSTR_TYPE_MASK = 3
} TF_TString_Type;

// An element of a TF_STRING tensor. Use it only through the functions below.
typedef struct TF_TString {
  size_t words[3];
} TF_TString;

// Makes an empty string out of uninitialized memory.
TF_CAPI_EXPORT void TF_StringInit(TF_TString* str);
// Frees what the string owns, and leaves it empty.
TF_CAPI_EXPORT void TF_StringDealloc(TF_TString* str);
// The copy ends with a zero byte. If memory is out, the string is left empty.
TF_CAPI_EXPORT void TF_StringCopy(TF_TString* dst, const char* src, size_t size);
// `src` must outlive the string.
TF_CAPI_EXPORT void TF_StringAssignView(TF_TString* dst, const char* src, size_t size);

TF_CAPI_EXPORT const char* TF_StringGetDataPointer(const TF_TString* str);
TF_CAPI_EXPORT size_t TF_StringGetSize(const TF_TString* str);
TF_CAPI_EXPORT size_t TF_StringGetCapacity(const TF_TString* str);
TF_CAPI_EXPORT TF_TString_Type TF_StringGetType(const TF_TString* str);

// TensorFlow's other names for them.
#define TF_TString_Init TF_StringInit
#define TF_TString_Dealloc TF_StringDealloc
#define TF_TString_Copy TF_StringCopy
#define TF_TString_AssignView TF_StringAssignView
#define TF_TString_GetDataPointer TF_StringGetDataPointer
#define TF_TString_GetSize TF_StringGetSize
#define TF_TString_GetCapacity TF_StringGetCapacity
#define TF_TString_GetType TF_StringGetType

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_TSTRING_H_
