#ifndef TENSORFLOW_CORE_PLATFORM_LONG_WORK_H_
#define TENSORFLOW_CORE_PLATFORM_LONG_WORK_H_

namespace tf {

// Lets a language binding drop its interpreter's lock during long work. `after` receives what
// `before` returned. Set them once, before any work starts.
void SetLongWorkHooks(void* (*before)(), void (*after)(void*));

// Marks work that runs without the interpreter's lock. A fork() or exit() on another thread waits
// until the scope ends, so that a child inherits no held lock and no half-updated variable, and
// nothing is torn down under a kernel. Scopes may nest.
class LongWork {
 public:
  LongWork();
  ~LongWork();
  LongWork(const LongWork&) = delete;
  LongWork& operator=(const LongWork&) = delete;

 private:
  void* hook_state_ = nullptr;
};

// Marks a wait that may never end, such as for a queue, a peer or a callback into the interpreter.
// It too runs without the interpreter's lock, but it holds up no fork() or exit(), even within
// LongWork. So the thread must hold no lock that others need, and must not compute in the scope.
class Waiting {
 public:
  Waiting();
  ~Waiting();
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;

 private:
  void* hook_state_ = nullptr;
  int suspended_depth_ = 0;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_PLATFORM_LONG_WORK_H_
