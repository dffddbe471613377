// The form in which values cross between the host language and the runtime.

#ifndef TENSORFLOW_C_INTERNAL_DATUM_H_
#define TENSORFLOW_C_INTERNAL_DATUM_H_

#include <cstdint>
#include <memory>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include "tensorflow/c/internal/binding_api.h"
#include "tensorflow/core/framework/gradient.h"

namespace tf {

// An argument or result of a command. Immutable, and cheap to copy. In Python it is None, a bool,
// int, float, str, bytes, a list or tuple, a tensor's handle, a capsule that holds an object of the
// runtime, or anything else: a host object, which the runtime can only keep, return or call.
class Datum {
 public:
  using List = std::vector<Datum>;

  Datum();
  Datum(bool value);
  Datum(int value);
  Datum(int64_t value);
  Datum(double value);
  Datum(std::string text);
  Datum(const char* text);
  Datum(List items);
  Datum(Value value);  // Null becomes None.
  template <typename T>
  Datum(const std::vector<T>& items) : Datum(List(items.begin(), items.end())) {}
  Datum(const Datum&);
  Datum(Datum&&) noexcept;
  Datum& operator=(const Datum&);
  ~Datum();

  static Datum Bytes(std::string bytes);
  static Datum Tuple(List items);
  // A destructor that joins threads must do so in a Waiting scope.
  template <typename T>
  static Datum Object(std::shared_ptr<T> object) {
    return {TFI_OBJECT, std::move(object), &typeid(T)};
  }
  static Datum Host(TFI_HostObject object);

  TFI_Kind kind() const { return kind_; }
  bool is_none() const { return kind_ == TFI_NONE; }

  // Each of these fails if the datum is of another kind.
  bool AsBool() const;
  int64_t AsInt() const;
  double AsFloat() const;               // Also takes an int.
  const std::string& AsString() const;  // Text or bytes.
  const List& AsList() const;           // A list or a tuple.
  const Datum& operator[](size_t i) const;
  Value AsValue() const;
  Values AsValues() const;  // A list, in which None becomes null.
  DType AsType() const;
  Shape AsShape() const;  // None, or a list of ints and None.
  template <typename T>
  std::shared_ptr<T> AsObject() const {
    return std::static_pointer_cast<T>(std::const_pointer_cast<void>(ObjectOf(typeid(T))));
  }
  const TFI_HostObject& AsHost() const;

  // Calls a host object, from any thread. What it raises is thrown as an Error, and is raised again
  // as it was if that reaches the binding.
  Datum Call(List arguments) const;

 private:
  Datum(TFI_Kind kind, std::shared_ptr<const void> object, const std::type_info* type = nullptr);
  const Datum& Expect(TFI_Kind kind) const;
  const std::shared_ptr<const void>& ObjectOf(const std::type_info& type) const;

  TFI_Kind kind_ = TFI_NONE;
  int64_t number_ = 0;
  std::shared_ptr<const void> object_;
  const std::type_info* type_ = nullptr;
};

// As Datum::AsShape reads it.
Datum ShapeToDatum(const Shape& shape);

// Converts a list of alternating names and values. The op says what kind each must be.
// The names are views into `list`.
Attrs AttrsFromDatum(const Op& op, const Datum& list);

}  // namespace tf

struct TFI_Datum {
  tf::Datum datum;
};

#endif  // TENSORFLOW_C_INTERNAL_DATUM_H_
