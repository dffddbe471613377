// Marks the functions that the shared library exports.

#ifndef TENSORFLOW_C_C_API_MACROS_H_
#define TENSORFLOW_C_C_API_MACROS_H_

#if defined(_WIN32)
// The link chooses the DLL's exports, and a call through the import library needs no mark.
#define TF_CAPI_EXPORT
#else
#define TF_CAPI_EXPORT __attribute__((visibility("default")))
#endif

#endif  // TENSORFLOW_C_C_API_MACROS_H_
