// This is C because of what Python before 3.14 does to a daemon thread that wants the GIL during
// shutdown: it calls pthread_exit, and unwinding through the runtime's frames would abort the
// process. A C cleanup handler runs before any of them, and parks the thread as 3.14 does.

#include "tensorflow/python/gil.h"

#include <Python.h>
#include <pthread.h>
#include <unistd.h>

static void Park(void* unused) {
  (void)unused;
  for (;;) pause();
}

// The runtime's own threads, and other code in the process, get here without holding the GIL.
void* ReleaseGil(void) {
  if (PyGILState_GetThisThreadState() == NULL || !PyGILState_Check()) return NULL;
  return PyEval_SaveThread();
}

void ReacquireGil(void* thread_state) {
  if (thread_state == NULL) return;
  pthread_cleanup_push(Park, NULL);
  PyEval_RestoreThread(thread_state);
  pthread_cleanup_pop(0);
}

int WithGil(void (*body)(void*), void* argument) {
  if (!Py_IsInitialized()) return 0;
  pthread_cleanup_push(Park, NULL);
  const PyGILState_STATE state = PyGILState_Ensure();
  body(argument);
  PyGILState_Release(state);
  pthread_cleanup_pop(0);
  return 1;
}
