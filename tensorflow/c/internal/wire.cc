#include "tensorflow/c/internal/wire.h"

#include <cxxabi.h>

#include <cstdlib>

#include "tensorflow/core/runtime/handle.h"

namespace tf {

std::string ObjectTypeName(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  Require(demangled != nullptr, "the type ", type.name(), " has no name");
  const std::string name = demangled.get();
  return name.substr(name.rfind(':') + 1);
}

std::string SequenceTypeName(Role role, const std::string& item) {
  return (role == Role::kResult ? "list[" : "Sequence[") + item + "]";
}

std::string TupleTypeName(Role role, std::initializer_list<TypeName> items) {
  std::string names;
  for (const TypeName item : items) names += (names.empty() ? "" : ", ") + item(role);
  return "tuple[" + names + "]";
}

bool Wire<bool>::From(const Datum& datum) { return datum.AsBool(); }
Datum Wire<bool>::To(bool value) { return value; }
std::string Wire<bool>::Name(Role) { return "bool"; }

int Wire<int>::From(const Datum& datum) {
  Require(std::in_range<int>(datum.AsInt()), "the number ", datum.AsInt(), " is out of range");
  return static_cast<int>(datum.AsInt());
}
Datum Wire<int>::To(int value) { return value; }
std::string Wire<int>::Name(Role) { return "int"; }

int64_t Wire<int64_t>::From(const Datum& datum) { return datum.AsInt(); }
Datum Wire<int64_t>::To(int64_t value) { return value; }
std::string Wire<int64_t>::Name(Role) { return "int"; }

double Wire<double>::From(const Datum& datum) { return datum.AsFloat(); }
Datum Wire<double>::To(double value) { return value; }
std::string Wire<double>::Name(Role) { return "float"; }

const std::string& Wire<std::string>::From(const Datum& datum) { return datum.AsString(); }
Datum Wire<std::string>::To(std::string value) { return value; }
std::string Wire<std::string>::Name(Role) { return "str"; }

Bytes Wire<Bytes>::From(const Datum& datum) { return Bytes(datum); }
Datum Wire<Bytes>::To(Bytes value) { return value.datum(); }
std::string Wire<Bytes>::Name(Role) { return "bytes"; }

DType Wire<DType>::From(const Datum& datum) { return datum.AsType(); }
Datum Wire<DType>::To(DType value) { return static_cast<int>(value); }
std::string Wire<DType>::Name(Role) { return "int"; }

Shape Wire<Shape>::From(const Datum& datum) { return datum.AsShape(); }
Datum Wire<Shape>::To(Shape value) { return ShapeToDatum(value); }
std::string Wire<Shape>::Name(Role role) {
  return SequenceTypeName(role, "int | None") + " | None";
}

Value Wire<Value>::From(const Datum& datum) { return datum.AsValue(); }
Datum Wire<Value>::To(Value value) { return value; }
std::string Wire<Value>::Name(Role) { return "Value"; }

const Tensor& Wire<Tensor>::From(const Datum& datum) {
  return Handle::Of(datum.AsValue()).tensor();
}
Datum Wire<Tensor>::To(Tensor value) { return Handle::Eager(std::move(value)); }
std::string Wire<Tensor>::Name(Role) { return "Value"; }

OptionalValues Wire<OptionalValues>::From(const Datum& datum) { return {datum.AsValues()}; }
Datum Wire<OptionalValues>::To(OptionalValues value) { return value.values; }
std::string Wire<OptionalValues>::Name(Role role) { return SequenceTypeName(role, "Value | None"); }

const Datum& Wire<Datum>::From(const Datum& datum) { return datum; }
Datum Wire<Datum>::To(Datum value) { return value; }
std::string Wire<Datum>::Name(Role) { return "Any"; }

}  // namespace tf
