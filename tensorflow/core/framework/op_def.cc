#include "tensorflow/core/framework/op_def.h"

#include <algorithm>
#include <utility>

#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

std::string_view Trim(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// Removes and returns the part of `text` before `separator`, or all of it.
std::string_view Take(std::string_view& text, char separator) {
  const size_t end = text.find(separator);
  const std::string_view head = Trim(text.substr(0, end));
  text = end == std::string_view::npos ? "" : Trim(text.substr(end + 1));
  return head;
}

DType ParseType(std::string_view name) {
  const DType dtype = DTypeFromName(name);
  Require(dtype != DType::kInvalid, "'", name, "' is not a type");
  return dtype;
}

void AddTypes(std::string_view text, std::vector<DType>& types) {
  constexpr std::pair<std::string_view, std::string_view> kSets[] = {
      {"floating", "float16|bfloat16|float32|float64"},
      {"signed", "int8|int16|int32|int64"},
      {"unsigned", "uint8|uint16|uint32|uint64"},
      {"integer", "signed|unsigned"},
      {"index", "int32|int64"},
      {"numeric", "floating|integer"},
      {"complex", "complex64|complex128"},
      {"plain", "numeric|complex|bool"},
  };
  while (!text.empty()) {
    const std::string_view name = Take(text, '|');
    const auto* set = std::ranges::find(kSets, name, [](const auto& pair) { return pair.first; });
    set != std::end(kSets) ? AddTypes(set->second, types) : types.push_back(ParseType(name));
  }
}

AttrValue ParseDefault(AttrKind kind, std::string_view text) {
  if (kind == AttrKind::kBool && (text == "true" || text == "false")) return text == "true";
  if (kind == AttrKind::kInt) return int64_t{std::stoll(std::string(text))};
  if (kind == AttrKind::kFloat) return std::stof(std::string(text));
  if (kind == AttrKind::kType) return ParseType(text);
  if (kind == AttrKind::kShape && text == "unknown") return Shape::Unknown();
  if (text == "[]") return AttrValue::EmptyList(kind);
  if (kind == AttrKind::kInts && text.starts_with('[') && text.ends_with(']')) {
    Ints items;
    for (text = text.substr(1, text.size() - 2); !text.empty();) {
      items.push_back(ParseDefault(AttrKind::kInt, Take(text, ',')).AsInt());
    }
    return items;
  }
  if (kind == AttrKind::kString && text.size() >= 2 && text[0] == '\'' && text.back() == '\'') {
    return std::string(text.substr(1, text.size() - 2));
  }
  Fail(Code::kInvalidArgument, "'", text, "' is not a default for a ", AttrKindName(kind));
}

AttrDef ParseAttr(std::string_view text) {
  AttrDef attr;
  attr.name = Take(text, ':');
  const std::string_view kind = Take(text, '=');
  for (int i = 1; i < kAttrKindCount; ++i) {
    if (kind == AttrKindName(static_cast<AttrKind>(i))) attr.kind = static_cast<AttrKind>(i);
  }
  if (attr.kind == AttrKind::kUnset) {
    attr.kind = AttrKind::kType;
    AddTypes(kind, attr.allowed_types);
  }
  if (!text.empty()) attr.default_value = ParseDefault(attr.kind, text);
  return attr;
}

std::vector<ArgDef> ParseArgs(const OpDef& op, std::string_view list) {
  std::vector<ArgDef> args;
  while (!list.empty()) {
    std::string_view text = Take(list, ';');
    ArgDef& arg = args.emplace_back();
    arg.name = Take(text, ':');
    if (text.find('*') != std::string_view::npos) arg.count_attr = op.FindAttr(Take(text, '*'));
    arg.dtype = DTypeFromName(text);
    if (arg.dtype != DType::kInvalid) continue;
    const int attr = op.FindAttr(text);
    (op.attrs[attr].kind == AttrKind::kTypes ? arg.types_attr : arg.type_attr) = attr;
  }
  return args;
}

}  // namespace

int OpDef::FindAttr(std::string_view attr_name) const {
  for (size_t i = 0; i < attrs.size(); ++i) {
    if (attrs[i].name == attr_name) return static_cast<int>(i);
  }
  Fail(Code::kInvalidArgument, "attr '", attr_name, "' is not supported by op ", name);
}

OpDef ParseOpSpec(std::string_view name, const OpSpec& spec) {
  OpDef op;
  op.name = name;
  op.shape = spec.shape;
  op.effect = spec.effect;
  op.slow = spec.slow;
  op.doc = spec.doc;
  Require(op.shape != nullptr && *op.doc != '\0', name, " needs a shape function and a doc");
  for (std::string_view list = spec.attrs; !list.empty();) {
    op.attrs.push_back(ParseAttr(Take(list, ';')));
  }
  op.inputs = ParseArgs(op, spec.inputs);
  op.outputs = ParseArgs(op, spec.outputs);
  return op;
}

}  // namespace tf
