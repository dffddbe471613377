// Lookup tables.

#include <cstring>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "tensorflow/core/framework/gradient.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/io/text.h"
#include "tensorflow/core/platform/file_system.h"

namespace tf::io {
namespace {

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// Keys and values are kept as their bytes, so one map serves all types.
using Items = std::unordered_map<std::string, std::string, TextHash, std::equal_to<>>;

std::string_view BytesOf(const Tensor& x, int64_t i) {
  if (x.dtype() == DType::kString) return x.string(i);
  return {x.data() + i * SizeOf(x.dtype()), SizeOf(x.dtype())};
}

// A string only points to `bytes`, until OwnStrings.
void SetBytes(const Tensor& x, int64_t i, std::string_view bytes) {
  if (x.dtype() == DType::kString) {
    x.data<std::string_view>()[i] = bytes;
  } else {
    std::memcpy(x.data() + i * bytes.size(), bytes.data(), bytes.size());
  }
}

struct Table final : Buffer {
  Table(DType key, DType value, bool may_change)
      : key_type(key), value_type(value), is_mutable(may_change), is_filled(may_change) {}

  static Table& Of(const KernelContext& c) {
    auto* table = dynamic_cast<Table*>(c.input(0).buffer());
    Require(table != nullptr, "the resource is no lookup table");
    return *table;
  }

  void Expect(DType key, DType value) const {
    Require(key == key_type && value == value_type, "the table maps ", key_type, " to ", value_type,
            ", not ", key, " to ", value);
  }

  void ExpectFilled() const {
    if (!is_filled) Fail(Code::kFailedPrecondition, "Table not initialized. Run its initializer");
  }

  void ExpectMutable() const {
    if (!is_mutable) Fail(Code::kUnimplemented, "a static table cannot be changed");
  }

  // For a table that is being filled.
  void AddTo(Items& some, std::string_view key, std::string_view value) const {
    const auto [item, is_new] = some.try_emplace(std::string(key), value);
    if (is_new || item->second == value) return;
    if (!is_mutable) {
      Fail(Code::kFailedPrecondition, "HashTable has different value for same key",
           key_type == DType::kString ? Join({": '", key, "'"}) : "");
    }
    item->second = value;
  }

  void Fill(Items all) {
    const std::lock_guard lock(mutex);
    if (is_filled && !is_mutable && all != items)
      Fail(Code::kFailedPrecondition, "Table was already initialized with different data");
    items = std::move(all);
    is_filled = true;
  }

  const DType key_type, value_type;
  const bool is_mutable;
  std::shared_mutex mutex;
  bool is_filled;
  Items items;
};

void NewTable(KernelContext& c, bool is_mutable) {
  const DType key = c.attr("key_dtype").AsType(), value = c.attr("value_dtype").AsType();
  const auto make = [&] {
    return Tensor(DType::kResource, Shape(), std::make_shared<Table>(key, value, is_mutable));
  };
  if (c.site().variables == nullptr) return c.set_output(0, make());
  const std::string& shared = c.attr("shared_name").AsString();
  const std::string name = Join({"table:", c.attr("container").AsString(), "/",
                                 shared.empty() ? c.site().node_name : shared});
  c.set_output(0, c.site().variables->FindOrCreate(name, make));
}

void Import(KernelContext& c) {
  Table& table = Table::Of(c);
  const Tensor &keys = c.input(1), &values = c.input(2);
  table.Expect(keys.dtype(), values.dtype());
  Items items(keys.size());
  for (int64_t i = 0; i < keys.size(); ++i)
    table.AddTo(items, BytesOf(keys, i), BytesOf(values, i));
  table.Fill(std::move(items));
}

void Find(KernelContext& c) {
  Table& table = Table::Of(c);
  const Tensor &keys = c.input(1), &otherwise = c.input(2), &out = c.Allocate(0);
  table.Expect(keys.dtype(), otherwise.dtype());
  const bool has_one = otherwise.shape().rank() == 0;
  Require(has_one || otherwise.shape() == keys.shape(),
          "the default must be a scalar, or have the shape of the keys");
  const std::shared_lock lock(table.mutex);
  table.ExpectFilled();
  for (int64_t i = 0; i < keys.size(); ++i) {
    const auto item = table.items.find(BytesOf(keys, i));
    SetBytes(out, i,
             item != table.items.end() ? item->second : BytesOf(otherwise, has_one ? 0 : i));
  }
  if (out.dtype() == DType::kString) out.OwnStrings();  // While the table cannot change.
}

void Insert(KernelContext& c) {
  Table& table = Table::Of(c);
  table.Expect(c.input_type(1), c.input_type(2));
  table.ExpectMutable();
  const std::lock_guard lock(table.mutex);
  for (int64_t i = 0; i < c.input(1).size(); ++i)
    table.AddTo(table.items, BytesOf(c.input(1), i), BytesOf(c.input(2), i));
}

void Remove(KernelContext& c) {
  Table& table = Table::Of(c);
  table.Expect(c.input_type(1), table.value_type);
  table.ExpectMutable();
  const std::lock_guard lock(table.mutex);
  for (int64_t i = 0; i < c.input(1).size(); ++i)
    table.items.erase(std::string(BytesOf(c.input(1), i)));
}

void Size(KernelContext& c) {
  Table& table = Table::Of(c);
  const std::shared_lock lock(table.mutex);
  *c.Allocate(0).data<int64_t>() = std::ssize(table.items);
}

void Export(KernelContext& c) {
  Table& table = Table::Of(c);
  table.Expect(c.output_spec(0).dtype, c.output_spec(1).dtype);
  const std::shared_lock lock(table.mutex);
  table.ExpectFilled();
  for (int output = 0; output < 2; ++output) {
    const Tensor& out = c.Allocate(output, {std::ssize(table.items)});
    int64_t i = 0;
    for (const auto& [key, value] : table.items) SetBytes(out, i++, output == 0 ? key : value);
    if (out.dtype() == DType::kString) out.OwnStrings();
  }
}

constexpr int64_t kWholeLine = -2, kLineNumber = -1;

// The bytes of a value of `dtype` that `text` spells.
std::string Parsed(std::string_view text, DType dtype) {
  if (dtype == DType::kString) return std::string(text);
  Require(ComputeType(dtype) == dtype && (IsInteger(dtype) || IsFloating(dtype)), "a table of ",
          dtype, " cannot be read from a file");
  const Tensor number(dtype, Shape());
  ParseInto(number, 0, text);
  return std::string(BytesOf(number, 0));
}

std::string Field(std::string_view line, int64_t number, int64_t index, char delimiter,
                  DType dtype) {
  if (index == kLineNumber) {
    Require(dtype == DType::kInt64, "a line's number is int64, not ", dtype);
    return Parsed(Join({number}), dtype);
  }
  for (int64_t column = 0; column < index; ++column) {
    Require(line.find(delimiter) != line.npos, "there is no column ", index);
    line.remove_prefix(line.find(delimiter) + 1);
  }
  return Parsed(index == kWholeLine ? line : line.substr(0, line.find(delimiter)), dtype);
}

void ImportFile(KernelContext& c) {
  Table& table = Table::Of(c);
  const int64_t key = c.attr("key_index").AsInt(), value = c.attr("value_index").AsInt();
  const int64_t wanted = c.attr("vocab_size").AsInt();
  const std::string &delimiter = c.attr("delimiter").AsString(), path(c.input(1).string());
  Require(delimiter.size() == 1, "the delimiter must be one byte");
  Require(std::min(key, value) >= kWholeLine && wanted >= -1, "an index or the size is too small");
  std::string contents = ReadWholeFile(path);
  std::erase(contents, '\r');
  Items items;
  int64_t count = 0;
  for (std::string_view rest = contents; !rest.empty() && count != wanted; ++count) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    try {
      Require(!line.empty(), "it is empty");
      const auto number = static_cast<int64_t>(count + uint64_t(c.attr("offset").AsInt()));
      table.AddTo(items, Field(line, number, key, delimiter[0], table.key_type),
                  Field(line, number, value, delimiter[0], table.value_type));
    } catch (Error& error) {
      error.AddContext(Join({"line ", count + 1, " of '", path, "'"}));
      throw;
    }
  }
  Require(wanted < 0 || count == wanted, "'", path, "' has ", count, " lines, but vocab_size is ",
          wanted);
  table.Fill(std::move(items));
}

void ScalarShape(ShapeContext& c) { c.set_output(0, Shape()); }

void PairsShape(ShapeContext& c) { Merge(c.input(1), c.input(2)); }

#define TABLE_OP(name, is_mutable, summary)                                                      \
  TF_REGISTER_OP(name, .outputs = "table_handle: resource",                                      \
                 .attrs =                                                                        \
                     "container: string = ''; shared_name: string = ''; use_node_name_sharing: " \
                     "bool = false; key_dtype: index|string; value_dtype: plain|string",         \
                 .shape = ScalarShape, .effect = Effect::kVaries, .doc = summary);               \
  TF_REGISTER_KERNEL(name, kCpu, [](KernelContext& c) { NewTable(c, is_mutable); })

TABLE_OP(HashTableV2, false, "Returns a session's table that is filled once, or else a new one.");
TABLE_OP(MutableHashTableV2, true, "Returns a session's table that can change, or else a new one.");

#define KEYS_AND_VALUES                                        \
  .inputs = "table_handle: resource; keys: Tin; values: Tout", \
  .attrs = "Tin: index|string; Tout: plain|string", .shape = PairsShape, .effect = Effect::kWrite

TF_REGISTER_OP(LookupTableImportV2, KEYS_AND_VALUES, .doc = "Sets all contents of a table.");
TF_REGISTER_KERNEL(LookupTableImportV2, kCpu, Import, {.all_types = true});
TF_REGISTER_OP(LookupTableInsertV2, KEYS_AND_VALUES, .doc = "Sets the values of some keys.");
TF_REGISTER_KERNEL(LookupTableInsertV2, kCpu, Insert, {.all_types = true});
TF_REGISTER_OP(InitializeTableV2, .inputs = "table_handle: resource; keys: Tkey; values: Tval",
               .attrs = "Tkey: index|string; Tval: plain|string", .shape = PairsShape,
               .effect = Effect::kWrite, .doc = "Fills a table.");
TF_REGISTER_KERNEL(InitializeTableV2, kCpu, Import, {.all_types = true});
TF_REGISTER_OP(
    InitializeTableFromTextFileV2, .inputs = "table_handle: resource; filename: string",
    .attrs =
        "key_index: int; value_index: int; vocab_size: int = -1; delimiter: string = '\t'; "
        "offset: int = 0",
    .shape = [](ShapeContext& c) { c.InputOfRank(1, 0); }, .effect = Effect::kWrite,
    .doc = "Fills a table from the lines of a file.");
TF_REGISTER_KERNEL(InitializeTableFromTextFileV2, kCpu, ImportFile);
TF_REGISTER_OP(
    LookupTableFindV2, .inputs = "table_handle: resource; keys: Tin; default_value: Tout",
    .outputs = "values: Tout", .attrs = "Tin: index|string; Tout: plain|string",
    .shape = [](ShapeContext& c) { c.set_output(0, c.input(1)); }, .effect = Effect::kRead,
    .doc = "Returns the value of each key, or the default.");
TF_REGISTER_KERNEL(LookupTableFindV2, kCpu, Find, {.all_types = true});
TF_REGISTER_GRADIENT(LookupTableFindV2, NoGradient);
TF_REGISTER_OP(
    LookupTableRemoveV2, .inputs = "table_handle: resource; keys: Tin",
    .attrs = "Tin: index|string", .shape = [](ShapeContext&) {}, .effect = Effect::kWrite,
    .doc = "Removes keys from a table.");
TF_REGISTER_KERNEL(LookupTableRemoveV2, kCpu, Remove);
TF_REGISTER_OP(LookupTableSizeV2, .inputs = "table_handle: resource", .outputs = "size: int64",
               .shape = ScalarShape, .effect = Effect::kRead,
               .doc = "Returns the number of keys in a table.");
TF_REGISTER_KERNEL(LookupTableSizeV2, kCpu, Size);
TF_REGISTER_OP(
    LookupTableExportV2, .inputs = "table_handle: resource",
    .outputs = "keys: Tkeys; values: Tvalues",
    .attrs = "Tkeys: index|string; Tvalues: plain|string",
    .shape =
        [](ShapeContext& c) {
          c.set_output(0, Shape::OfRank(1));
          c.set_output(1, Shape::OfRank(1));
        },
    .effect = Effect::kRead, .doc = "Returns all keys and values of a table, in any order.");
TF_REGISTER_KERNEL(LookupTableExportV2, kCpu, Export, {.all_types = true});

}  // namespace
}  // namespace tf::io
