// Dropping the GIL around long work, and taking it for a callback.

#ifndef TENSORFLOW_PYTHON_GIL_H_
#define TENSORFLOW_PYTHON_GIL_H_

#ifdef __cplusplus
extern "C" {
#endif

void* ReleaseGil(void);
void ReacquireGil(void* thread_state);

// Calls `body` with the GIL, on any thread. Returns 0 without doing so once Python is shutting
// down.
int WithGil(void (*body)(void*), void* argument);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_PYTHON_GIL_H_
