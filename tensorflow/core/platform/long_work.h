#ifndef TENSORFLOW_CORE_PLATFORM_LONG_WORK_H_
#define TENSORFLOW_CORE_PLATFORM_LONG_WORK_H_

namespace tf {

// Lets a language binding drop its interpreter's lock during long work. `after` receives what
// `before` returned. Set them once, before any work starts.
void SetLongWorkHooks(void* (*before)(), void (*after)(void*));

// Marks work that runs without the interpreter's lock. A fork() or exit() on another thread waits
// until the scope ends, so that a child inherits no held lock and no half-updated variable, and
// nothing is torn down under a kernel. Scopes must not nest.
class LongWork {
 public:
  LongWork();
  ~LongWork();
  LongWork(const LongWork&) = delete;
  LongWork& operator=(const LongWork&) = delete;

 private:
  void* hook_state_ = nullptr;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_PLATFORM_LONG_WORK_H_
