// The runtime's hooks around long work.

#ifndef TENSORFLOW_PYTHON_GIL_H_
#define TENSORFLOW_PYTHON_GIL_H_

#ifdef __cplusplus
extern "C" {
#endif

void* ReleaseGil(void);
void ReacquireGil(void* thread_state);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_PYTHON_GIL_H_
