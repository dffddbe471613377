#include "tensorflow/core/exchange/api_def_map.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "tensorflow/core/exchange/text_format.h"
#include "tensorflow/core/framework/registry.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/api_def.upb.h"
#include "tensorflow/core/protos/framework/attr_value.upb.h"
#include "tensorflow/core/protos/framework/op_def.upb.h"
#include "tensorflow/core/protos/message.h"

namespace tf {
namespace {

using ApiDef = tensorflow_ApiDef;

void FillArg(tensorflow_ApiDef_Arg* arg, const tensorflow_OpDef_ArgDef* def) {
  tensorflow_ApiDef_Arg_set_name(Checked(arg), tensorflow_OpDef_ArgDef_name(def));
  tensorflow_ApiDef_Arg_set_rename_to(arg, tensorflow_OpDef_ArgDef_name(def));
  tensorflow_ApiDef_Arg_set_description(arg, tensorflow_OpDef_ArgDef_description(def));
}

ApiDef* ImpliedBy(const tensorflow_OpDef* op, Arena& arena) {
  ApiDef* api = Checked(tensorflow_ApiDef_new(arena));
  const upb_StringView name = tensorflow_OpDef_name(op);
  tensorflow_ApiDef_set_graph_op_name(api, name);
  tensorflow_ApiDef_set_visibility(api, tensorflow_ApiDef_VISIBLE);
  tensorflow_ApiDef_Endpoint_set_name(Checked(tensorflow_ApiDef_add_endpoint(api, arena)), name);
  for (const auto* arg : Items(tensorflow_OpDef_input_arg, op)) {
    FillArg(tensorflow_ApiDef_add_in_arg(api, arena), arg);
    Checked(tensorflow_ApiDef_add_arg_order(api, tensorflow_OpDef_ArgDef_name(arg), arena));
  }
  for (const auto* arg : Items(tensorflow_OpDef_output_arg, op))
    FillArg(tensorflow_ApiDef_add_out_arg(api, arena), arg);
  for (const auto* def : Items(tensorflow_OpDef_attr, op)) {
    auto* attr = Checked(tensorflow_ApiDef_add_attr(api, arena));
    tensorflow_ApiDef_Attr_set_name(attr, tensorflow_OpDef_AttrDef_name(def));
    tensorflow_ApiDef_Attr_set_rename_to(attr, tensorflow_OpDef_AttrDef_name(def));
    tensorflow_ApiDef_Attr_set_description(attr, tensorflow_OpDef_AttrDef_description(def));
    if (const auto* value = tensorflow_OpDef_AttrDef_default_value(def)) {
      tensorflow_ApiDef_Attr_set_default_value(attr, const_cast<tensorflow_AttrValue*>(value));
    }
  }
  const Op* known = FindOpOrNull(View(name));
  const upb_StringView summary = tensorflow_OpDef_summary(op);
  tensorflow_ApiDef_set_summary(
      api, summary.size == 0 && known != nullptr ? Borrow(known->doc) : summary);
  tensorflow_ApiDef_set_description(api, tensorflow_OpDef_description(op));
  return api;
}

[[noreturn]] void FailOn(const TextField& field) {
  Fail(Code::kInvalidArgument, "the field '", field.name, "' is unknown or not supported here");
}

upb_StringView Text(const TextField& field) {
  Require(!field.is_message, "'", field.name, "' must be a value, not a message");
  return Borrow(field.value);
}

const std::vector<TextField>& Fields(const TextField& field) {
  Require(field.is_message, "'", field.name, "' must be a message");
  return field.fields;
}

template <typename T>
T Number(const TextField& field) {
  T number{};
  const char* end = field.value.data() + field.value.size();
  const auto result = std::from_chars(field.value.data(), end, number);
  Require(result.ec == std::errc() && result.ptr == end, "'", field.name, "' must be a number");
  return number;
}

// The position of the field's value among `words`.
int OneOf(const TextField& field, std::initializer_list<std::string_view> words) {
  const auto found = std::ranges::find(words, field.value);
  Require(found != words.end(), "'", field.name, "' cannot be '", field.value, "'");
  return static_cast<int>(found - words.begin());
}

bool Bool(const TextField& field) {
  return OneOf(field, {"false", "true", "False", "True", "0", "1"}) % 2;
}

std::string_view ValueOf(const TextField& message, std::string_view name) {
  const auto found = std::ranges::find(Fields(message), name, &TextField::name);
  Require(found != message.fields.end(), "'", message.name, "' needs a '", name, "'");
  return found->value;
}

// The item that `field` is about.
template <typename T>
T* Named(std::span<const T* const> items, upb_StringView (*name_of)(const T*),
         const TextField& field) {
  const std::string_view name = ValueOf(field, "name");
  for (const T* item : items) {
    if (View(name_of(item)) == name) return const_cast<T*>(item);
  }
  Fail(Code::kFailedPrecondition, "the op has no ", field.name, " '", name, "'");
}

void MergeArg(std::span<const tensorflow_ApiDef_Arg* const> args, const TextField& message) {
  auto* arg = Named(args, tensorflow_ApiDef_Arg_name, message);
  for (const TextField& field : message.fields) {
    if (field.name == "rename_to") {
      tensorflow_ApiDef_Arg_set_rename_to(arg, Text(field));
    } else if (field.name == "description") {
      tensorflow_ApiDef_Arg_set_description(arg, Text(field));
    } else if (field.name != "name") {
      FailOn(field);
    }
  }
}

tensorflow_AttrValue* ReadDefault(const TextField& message, Arena& arena) {
  auto* value = Checked(tensorflow_AttrValue_new(arena));
  for (const TextField& field : Fields(message)) {
    if (field.name == "s") {
      tensorflow_AttrValue_set_s(value, Text(field));
    } else if (field.name == "i") {
      tensorflow_AttrValue_set_i(value, Number<int64_t>(field));
    } else if (field.name == "f") {
      tensorflow_AttrValue_set_f(value, Number<float>(field));
    } else if (field.name == "b") {
      tensorflow_AttrValue_set_b(value, Bool(field));
    } else if (field.name == "type") {
      tensorflow_AttrValue_set_type(
          value,
          OneOf(field, {"DT_INVALID", "DT_FLOAT", "DT_DOUBLE", "DT_INT32", "DT_UINT8", "DT_INT16",
                        "DT_INT8", "DT_STRING", "DT_COMPLEX64", "DT_INT64", "DT_BOOL"}));
    } else {
      FailOn(field);
    }
  }
  return value;
}

void MergeAttr(ApiDef* api, const TextField& message, Arena& arena) {
  auto* attr = Named(Items(tensorflow_ApiDef_attr, api), tensorflow_ApiDef_Attr_name, message);
  for (const TextField& field : message.fields) {
    if (field.name == "rename_to") {
      tensorflow_ApiDef_Attr_set_rename_to(attr, Text(field));
    } else if (field.name == "description") {
      tensorflow_ApiDef_Attr_set_description(attr, Text(field));
    } else if (field.name == "default_value") {
      tensorflow_ApiDef_Attr_set_default_value(attr, ReadDefault(field, arena));
    } else if (field.name != "name") {
      FailOn(field);
    }
  }
}

void AddEndpoint(ApiDef* api, const TextField& message, Arena& arena) {
  auto* endpoint = Checked(tensorflow_ApiDef_add_endpoint(api, arena));
  for (const TextField& field : Fields(message)) {
    if (field.name == "name") {
      tensorflow_ApiDef_Endpoint_set_name(endpoint, Text(field));
    } else if (field.name == "deprecated") {
      tensorflow_ApiDef_Endpoint_set_deprecated(endpoint, Bool(field));
    } else if (field.name == "deprecation_version") {
      tensorflow_ApiDef_Endpoint_set_deprecation_version(endpoint, Number<int32_t>(field));
    } else {
      FailOn(field);
    }
  }
}

void SetOrder(ApiDef* api, const std::vector<std::string_view>& order) {
  size_t count = 0;
  upb_StringView* names = tensorflow_ApiDef_mutable_arg_order(api, &count);
  if (!std::ranges::is_permutation(std::span(names, count), order, {}, View)) {
    Fail(Code::kFailedPrecondition, "arg_order must name each input once");
  }
  std::ranges::transform(order, names, Borrow);
}

// The result borrows from `message`.
void Merge(ApiDef* api, const TextField& message, Arena& arena) {
  if (std::ranges::count(message.fields, "endpoint", &TextField::name) > 0)
    tensorflow_ApiDef_clear_endpoint(api);
  std::vector<std::string_view> order;
  std::string description(View(tensorflow_ApiDef_description(api))), prefix, suffix;
  for (const TextField& field : message.fields) {
    if (field.name == "visibility") {
      const int visibility = OneOf(field, {"DEFAULT_VISIBILITY", "VISIBLE", "SKIP", "HIDDEN"});
      if (visibility != 0) tensorflow_ApiDef_set_visibility(api, visibility);
    } else if (field.name == "endpoint") {
      AddEndpoint(api, field, arena);
    } else if (field.name == "in_arg") {
      MergeArg(Items(tensorflow_ApiDef_in_arg, api), field);
    } else if (field.name == "out_arg") {
      MergeArg(Items(tensorflow_ApiDef_out_arg, api), field);
    } else if (field.name == "attr") {
      MergeAttr(api, field, arena);
    } else if (field.name == "arg_order") {
      order.push_back(View(Text(field)));
    } else if (field.name == "summary") {
      tensorflow_ApiDef_set_summary(api, Text(field));
    } else if (field.name == "description") {
      description = View(Text(field));
    } else if (field.name == "description_prefix") {
      prefix = Join({View(Text(field)), "\n"});
    } else if (field.name == "description_suffix") {
      suffix = Join({"\n", View(Text(field))});
    } else if (field.name == "deprecation_message") {
      tensorflow_ApiDef_set_deprecation_message(api, Text(field));
    } else if (field.name == "deprecation_version") {
      tensorflow_ApiDef_set_deprecation_version(api, Number<int32_t>(field));
    } else if (field.name != "graph_op_name") {
      FailOn(field);
    }
  }
  if (!order.empty()) SetOrder(api, order);
  tensorflow_ApiDef_set_description(api, arena.Copy(prefix + description + suffix));
}

}  // namespace

ApiDefMap::ApiDefMap(std::string_view op_list) {
  Arena arena;
  for (const auto* op : Items(tensorflow_OpList_op, TF_PARSE(OpList, op_list, arena))) {
    defs_[std::string(View(tensorflow_OpDef_name(op)))] =
        TF_SERIALIZE(ApiDef, ImpliedBy(op, arena));
  }
}

void ApiDefMap::Put(std::string_view text) {
  decltype(defs_) changed;
  for (const TextField& message : ParseTextFormat(text)) {
    if (message.name != "op") FailOn(message);
    const auto known = defs_.find(ValueOf(message, "graph_op_name"));
    if (known == defs_.end()) continue;
    std::string& bytes = changed.insert(*known).first->second;
    Arena arena;
    ApiDef* api = TF_PARSE(ApiDef, bytes, arena);
    Merge(api, message, arena);
    bytes = TF_SERIALIZE(ApiDef, api);
  }
  for (auto& [op, bytes] : changed) defs_[op] = std::move(bytes);
}

const std::string& ApiDefMap::Get(std::string_view op) const {
  const auto found = defs_.find(op);
  if (found == defs_.end()) Fail(Code::kNotFound, "there is no op named '", op, "' in the list");
  return found->second;
}

}  // namespace tf
