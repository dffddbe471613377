#include "tensorflow/c/internal/datum.h"

#include <bit>

#include "tensorflow/c/objects.h"
#include "tensorflow/core/platform/long_work.h"

namespace tf {
namespace {

struct HostReference : TFI_HostObject {
  explicit HostReference(TFI_HostObject object) : TFI_HostObject(object) {}
  HostReference(const HostReference&) = delete;
  ~HostReference() {
    const Waiting waiting;
    release(self);
  }
};

const char* KindName(TFI_Kind kind) {
  constexpr const char* kNames[] = {"None",   "a bool", "an int",   "a float",         "a string",
                                    "bytes",  "a list", "a tensor", "a native object", "an object",
                                    "a tuple"};
  return kNames[kind];
}

}  // namespace

Datum::Datum() = default;
Datum::Datum(const Datum&) = default;
Datum::Datum(Datum&&) noexcept = default;
Datum& Datum::operator=(const Datum&) = default;
Datum::~Datum() = default;

Datum::Datum(TFI_Kind kind, std::shared_ptr<const void> object, const std::type_info* type)
    : kind_(object != nullptr ? kind : TFI_NONE), object_(std::move(object)), type_(type) {}
Datum::Datum(bool value) : kind_(TFI_BOOL), number_(value) {}
Datum::Datum(int value) : kind_(TFI_INT), number_(value) {}
Datum::Datum(int64_t value) : kind_(TFI_INT), number_(value) {}
Datum::Datum(double value) : kind_(TFI_FLOAT), number_(std::bit_cast<int64_t>(value)) {}
Datum::Datum(std::string text) : Datum(TFI_TEXT, std::make_shared<std::string>(std::move(text))) {}
Datum::Datum(const char* text) : Datum(std::string(text)) {}
Datum::Datum(List items) : Datum(TFI_LIST, std::make_shared<List>(std::move(items))) {}
Datum::Datum(Value value) : Datum(TFI_VALUE, std::move(value)) {}

Datum Datum::Bytes(std::string bytes) {
  return {TFI_BYTES, std::make_shared<std::string>(std::move(bytes))};
}

Datum Datum::Tuple(List items) { return {TFI_TUPLE, std::make_shared<List>(std::move(items))}; }

Datum Datum::Host(TFI_HostObject object) {
  return {TFI_HOST, std::shared_ptr<TFI_HostObject>(std::make_shared<HostReference>(object))};
}

const Datum& Datum::Expect(TFI_Kind kind) const {
  if (kind_ == kind) return *this;
  Throw(Code::kInvalidArgument, Cause::kType,
        {"expected ", KindName(kind), ", but got ", KindName(kind_)});
}

bool Datum::AsBool() const { return Expect(TFI_BOOL).number_ != 0; }

int64_t Datum::AsInt() const { return Expect(TFI_INT).number_; }

double Datum::AsFloat() const {
  return kind_ == TFI_INT ? number_ : std::bit_cast<double>(Expect(TFI_FLOAT).number_);
}

const std::string& Datum::AsString() const {
  return *static_cast<const std::string*>(
      Expect(kind_ == TFI_BYTES ? kind_ : TFI_TEXT).object_.get());
}

const Datum::List& Datum::AsList() const {
  return *static_cast<const List*>(Expect(kind_ == TFI_TUPLE ? kind_ : TFI_LIST).object_.get());
}

const Datum& Datum::operator[](size_t i) const {
  Require(i < AsList().size(), "expected more than ", AsList().size(), " items");
  return AsList()[i];
}

Value Datum::AsValue() const {
  return std::static_pointer_cast<const AbstractValue>(Expect(TFI_VALUE).object_);
}

Values Datum::AsValues() const {
  Values values;
  values.reserve(AsList().size());
  for (const Datum& item : AsList()) values.push_back(item.is_none() ? nullptr : item.AsValue());
  return values;
}

DType Datum::AsType() const { return DTypeFromNumber(AsInt()); }

Shape Datum::AsShape() const {
  if (is_none()) return Shape::Unknown();
  Ints dims;
  for (const Datum& size : AsList()) dims.push_back(size.is_none() ? kUnknownDim : size.AsInt());
  return Shape(std::move(dims));
}

const std::shared_ptr<const void>& Datum::ObjectOf(const std::type_info& type) const {
  Require(*Expect(TFI_OBJECT).type_ == type, "the native object is of the wrong type");
  return object_;
}

const TFI_HostObject& Datum::AsHost() const {
  return *static_cast<const TFI_HostObject*>(Expect(TFI_HOST).object_.get());
}

Datum Datum::Call(List arguments) const {
  const TFI_HostObject& host = AsHost();
  const TFI_Datum list{std::move(arguments)};
  TF_Status status;
  std::unique_ptr<TFI_Datum> result;
  {
    const Waiting waiting;
    result.reset(host.call(host.self, &list, &status));
  }
  if (status.code == TF_OK) return result->datum;
  throw Error(static_cast<Code>(status.code), status.message, Cause::kOther,
              result != nullptr ? result->datum.Expect(TFI_HOST).object_ : nullptr);
}

Datum ShapeToDatum(const Shape& shape) {
  if (!shape.has_rank()) return {};
  Datum::List sizes;
  for (const int64_t size : shape.dims()) sizes.push_back(size < 0 ? Datum() : Datum(size));
  return sizes;
}

}  // namespace tf
