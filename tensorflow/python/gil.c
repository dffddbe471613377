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

// Other code in the process may call the C API without holding the GIL.
void* ReleaseGil(void) { return PyGILState_Check() ? PyEval_SaveThread() : NULL; }

void ReacquireGil(void* thread_state) {
  if (thread_state == NULL) return;
  pthread_cleanup_push(Park, NULL);
  PyEval_RestoreThread(thread_state);
  pthread_cleanup_pop(0);
}
