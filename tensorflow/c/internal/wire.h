// The types that commands take and return. For each, Wire<T> converts it from and to a Datum, and
// names its type in Python. A class that is not listed is an object of the runtime: a command
// returns it as a shared_ptr, and takes it so or by reference.

#ifndef TENSORFLOW_C_INTERNAL_WIRE_H_
#define TENSORFLOW_C_INTERNAL_WIRE_H_

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "tensorflow/c/internal/datum.h"
#include "tensorflow/core/platform/error.h"

namespace tf {

// Python's `bytes`, where a std::string is its `str`. Copies share the contents.
class Bytes {
 public:
  explicit Bytes(std::string bytes) : datum_(Datum::Bytes(std::move(bytes))) {}
  explicit Bytes(Datum datum) : datum_(std::move(datum)) { datum_.AsString(); }

  const std::string& operator*() const { return datum_.AsString(); }
  const Datum& datum() const { return datum_; }

 private:
  Datum datum_;
};

// A function of the host language.
class Callback {
 public:
  explicit Callback(Datum datum) : datum_(std::move(datum)) { datum_.AsHost(); }

  // See Datum::Call.
  Datum Call(Datum::List arguments) const { return datum_.Call(std::move(arguments)); }

 private:
  Datum datum_;
};

// Values of which any may be null, as gradients may.
struct OptionalValues {
  Values values;
};

// A parameter takes any sequence, where a result is a list.
enum class Role { kParameter, kResult };
using TypeName = std::string (*)(Role);

// The class's name without its namespaces.
std::string ObjectTypeName(const std::type_info& type);
std::string SequenceTypeName(Role role, const std::string& item);
std::string TupleTypeName(Role role, std::initializer_list<TypeName> items);

template <typename T>
struct Wire {
  static T& From(const Datum& datum) { return *datum.AsObject<T>(); }
  static std::string Name(Role) { return ObjectTypeName(typeid(T)); }
};

template <typename T>
using WireOf = Wire<std::remove_cvref_t<T>>;

template <>
struct Wire<void> {
  static std::string Name(Role) { return "None"; }
};

// wire.cc defines these.
#define TFI_DECLARE_WIRE(T, Taken)         \
  template <>                              \
  struct Wire<T> {                         \
    static Taken From(const Datum& datum); \
    static Datum To(T value);              \
    static std::string Name(Role role);    \
  }

TFI_DECLARE_WIRE(bool, bool);
TFI_DECLARE_WIRE(int, int);
TFI_DECLARE_WIRE(int64_t, int64_t);
TFI_DECLARE_WIRE(double, double);
TFI_DECLARE_WIRE(std::string, const std::string&);
TFI_DECLARE_WIRE(Bytes, Bytes);
TFI_DECLARE_WIRE(DType, DType);
TFI_DECLARE_WIRE(Shape, Shape);
TFI_DECLARE_WIRE(Value, Value);
TFI_DECLARE_WIRE(Tensor, const Tensor&);  // A value that is not symbolic.
TFI_DECLARE_WIRE(OptionalValues, OptionalValues);
TFI_DECLARE_WIRE(Datum, const Datum&);  // Anything.

#undef TFI_DECLARE_WIRE

template <>
struct Wire<Callback> {
  static Callback From(const Datum& datum) { return Callback(datum); }
  static std::string Name(Role) { return "Callable[..., Any]"; }
};

template <typename T>
struct Wire<std::shared_ptr<T>> {
  static std::shared_ptr<T> From(const Datum& datum) { return datum.AsObject<T>(); }
  static Datum To(std::shared_ptr<T> object) { return Datum::Object(std::move(object)); }
  static std::string Name(Role) { return ObjectTypeName(typeid(T)); }
};

template <typename T>
struct Wire<std::optional<T>> {
  static std::optional<T> From(const Datum& datum) {
    if (datum.is_none()) return std::nullopt;
    return Wire<T>::From(datum);
  }
  static Datum To(std::optional<T> value) {
    return value ? Wire<T>::To(std::move(*value)) : Datum();
  }
  static std::string Name(Role role) { return Wire<T>::Name(role) + " | None"; }
};

template <typename T>
struct Wire<std::vector<T>> {
  static std::vector<T> From(const Datum& datum) {
    std::vector<T> items;
    items.reserve(datum.AsList().size());
    for (const Datum& item : datum.AsList()) items.push_back(Wire<T>::From(item));
    return items;
  }
  static Datum To(std::vector<T> items) {
    Datum::List list;
    list.reserve(items.size());
    for (T& item : items) list.push_back(Wire<T>::To(std::move(item)));
    return list;
  }
  static std::string Name(Role role) { return SequenceTypeName(role, Wire<T>::Name(role)); }
};

template <typename... T>
struct Wire<std::tuple<T...>> {
  static std::tuple<T...> From(const Datum& datum) {
    return [&]<size_t... i>(std::index_sequence<i...>) {
      return std::tuple<T...>(Wire<T>::From(datum[i])...);
    }(std::index_sequence_for<T...>());
  }
  static Datum To(std::tuple<T...> items) {
    return std::apply([](T&... item) { return Datum::Tuple({Wire<T>::To(std::move(item))...}); },
                      items);
  }
  static std::string Name(Role role) { return TupleTypeName(role, {Wire<T>::Name...}); }
};

}  // namespace tf

#endif  // TENSORFLOW_C_INTERNAL_WIRE_H_
