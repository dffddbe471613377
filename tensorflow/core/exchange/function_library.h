#ifndef TENSORFLOW_CORE_EXCHANGE_FUNCTION_LIBRARY_H_
#define TENSORFLOW_CORE_EXCHANGE_FUNCTION_LIBRARY_H_

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow/core/exchange/node_defs.h"
#include "tensorflow/core/exchange/values.h"
#include "tensorflow/core/framework/registry.h"
#include "tensorflow/core/runtime/effects.h"

struct tensorflow_FunctionDef;
struct tensorflow_FunctionDefLibrary;

namespace tf {

// Functions may call each other this deep.
inline constexpr int kMaxFunctionDepth = 64;

// FunctionDefs by name. One becomes a FunctionBody when it is first needed, so they may be added in
// any order, and those that nothing calls may use any ops. Copies are cheap. Not thread-safe.
class FunctionLibrary {
 public:
  struct Entry {
    std::shared_ptr<const std::string> definition;  // A serialized FunctionDef.
    std::string gradient;                           // A function's name, or empty.
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  // These fail if a name is an op's or another function's. Adding one twice does nothing.
  void Add(const tensorflow_FunctionDef* function);
  void Add(const tensorflow_FunctionDefLibrary* library);
  // Fails if the function has another gradient.
  void SetGradient(std::string_view name, std::string_view gradient);
  // Fails with kNotFound if there is no such function.
  void Remove(std::string_view name);

  const Entries& entries() const { return entries_; }
  bool Has(std::string_view name) const { return entries_.contains(name); }
  // Whether `function` came from Get.
  bool Made(const FunctionPtr& function) const { return made_.contains(function); }

  // Fails if the function is missing or invalid, calls itself, or calls others too deeply.
  FunctionPtr Get(std::string_view name, Allowance& allowance);

  // The op that calls a function, and its attrs. They stand in for a node whose op is that name.
  std::pair<const Op*, Attrs> CallOf(std::string_view name, Allowance& allowance);

  // Like the runtime's, but it does not look into a function again. They must be from Get.
  Effects EffectsOf(const OpCall& call) const;

  // Fails with kNotFound, naming them all, if `nodes` or the functions that they reach have ops
  // that this library lacks.
  void CheckOpsExist(NodeDefs nodes) const;

 private:
  struct Extent {
    int height = 1;     // The longest chain of calls that starts with the function.
    int64_t nodes = 0;  // With all calls inlined.
  };
  struct Built {
    FunctionPtr body;
    Extent extent;
  };
  struct Frame {
    std::string_view name;
    Extent extent;
  };

  const Entries::value_type& Find(std::string_view name) const;
  Built Build(const Entries::value_type& entry, Allowance& allowance);

  Entries entries_;
  std::map<std::string, Built, std::less<>> built_;
  std::map<FunctionPtr, Effects> made_;
  std::vector<Frame> stack_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_FUNCTION_LIBRARY_H_
