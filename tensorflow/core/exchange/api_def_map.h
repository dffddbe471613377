#ifndef TENSORFLOW_CORE_EXCHANGE_API_DEF_MAP_H_
#define TENSORFLOW_CORE_EXCHANGE_API_DEF_MAP_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace tf {

// How ops appear in a language's API: what their definitions imply, with overrides on top.
// Not thread-safe.
class ApiDefMap {
 public:
  // Takes a serialized OpList.
  explicit ApiDefMap(std::string_view op_list);

  // Merges in an ApiDefs message in the text format. As in TensorFlow, entries for ops that are not
  // in the list are skipped. After a failure nothing has changed.
  void Put(std::string_view text);

  // A serialized ApiDef. Fails with kNotFound if the op is not in the list.
  const std::string& Get(std::string_view op) const;

 private:
  std::map<std::string, std::string, std::less<>> defs_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_API_DEF_MAP_H_
