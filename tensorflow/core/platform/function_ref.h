#ifndef TENSORFLOW_CORE_PLATFORM_FUNCTION_REF_H_
#define TENSORFLOW_CORE_PLATFORM_FUNCTION_REF_H_

namespace tf {

template <typename Signature>
class FunctionRef;

// A non-owning reference to a callable, for parameters. It keeps the callee out of templates.
template <typename R, typename... Args>
class FunctionRef<R(Args...)> {
 public:
  template <typename F>
  FunctionRef(const F& f)
      : callable_(&f),
        call_([](const void* p, Args... args) { return (*static_cast<const F*>(p))(args...); }) {}

  R operator()(Args... args) const { return call_(callable_, args...); }

 private:
  const void* callable_;
  R (*call_)(const void*, Args...);
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_PLATFORM_FUNCTION_REF_H_
