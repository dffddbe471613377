// Numbers to and from text, alone or in CSV records. None of it depends on the locale.

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/io/text.h"

namespace tf::io {
namespace {

constexpr int64_t kMostDigits = 1000;

std::string Printed(const char* format, int precision, double value) {
  char text[kMostDigits + 400];
  return {text, static_cast<size_t>(std::snprintf(text, sizeof text, format, precision, value))};
}

// Floats go through C's functions, as not every C++ library has its own. Those follow the locale.
std::string DecimalPoint() {
  const std::string zero = Printed("%.*f", 1, 0);
  return zero.substr(1, zero.size() - 2);
}

void ReplaceFirst(std::string& text, std::string_view from, std::string_view to) {
  if (const size_t at = text.find(from); at != text.npos) text.replace(at, from.size(), to);
}

template <typename T>
bool Parse(std::string_view text, void* out) {
  T& value = *static_cast<T*>(out);
  text = Stripped(text);
  if constexpr (std::is_integral_v<T>) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return stop == text.data() + text.size() && error == std::errc();
  } else {
    std::string digits(text);
    const auto parse = [&] {
      char* stop = nullptr;
      value =
          sizeof(T) == 4 ? std::strtof(digits.c_str(), &stop) : std::strtod(digits.c_str(), &stop);
      return stop == digits.c_str() + digits.size();
    };
    if (text.empty() || text.find(',') != text.npos) return false;
    return parse() || (ReplaceFirst(digits, ".", DecimalPoint()), parse());
  }
}

}  // namespace

void ParseInto(const Tensor& out, int64_t i, std::string_view text) {
  const DType dtype = out.dtype();
  const auto parse = dtype == DType::kFloat32   ? Parse<float>
                     : dtype == DType::kFloat64 ? Parse<double>
                     : dtype == DType::kInt32   ? Parse<int32_t>
                     : dtype == DType::kInt64   ? Parse<int64_t>
                     : dtype == DType::kUint32  ? Parse<uint32_t>
                                                : Parse<uint64_t>;
  Require(parse(text, out.data() + i * SizeOf(dtype)), "'", text.substr(0, 100),
          "' is not a valid ", dtype);
}

namespace {

void ToNumber(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  for (int64_t i = 0; i < out.size(); ++i) ParseInto(out, i, c.input(0).string(i));
}

// Pads as printf does with this width and flag.
std::string Padded(std::string text, int64_t width, char flag, bool is_signed) {
  if (is_signed && (flag == '+' || flag == ' ') && text[0] != '-') text.insert(0, 1, flag);
  const size_t missing = std::max<int64_t>(width - std::ssize(text), 0);
  if (flag == '-') return text.append(missing, ' ');
  const bool has_zeros = flag == '0' && text.back() <= '9';  // Not "inf" or "nan".
  return text.insert(has_zeros && text[0] == '-', missing, has_zeros ? '0' : ' ');
}

void ToText(KernelContext& c) {
  const DType dtype = c.input_type(0);
  const int64_t precision = c.attr("precision").AsInt(), width = c.attr("width").AsInt();
  const bool is_scientific = c.attr("scientific").AsBool(), is_short = c.attr("shortest").AsBool();
  const std::string& fill = c.attr("fill").AsString();
  Require(IsFloating(dtype) || (precision < 0 && !is_scientific && !is_short),
          "precision, scientific and shortest are only for floats");
  Require(!is_scientific || !is_short, "scientific and shortest exclude each other");
  Require(precision <= kMostDigits && width <= kMostDigits, "precision and width are at most 1000");
  Require(fill.size() <= 1 && std::string_view(" +-0").find(fill) != fill.npos,
          "fill must be ' ', '+', '-' or '0', not '", fill, "'");
  const char* format = is_scientific ? "%.*e" : is_short ? "%.*g" : "%.*f";
  const std::string point = DecimalPoint();
  const Tensor& out = c.Allocate(0);
  const Tensor in = dtype == DType::kString || dtype == DType::kUint64
                        ? c.input(0)
                        : Convert(c.input(0), IsFloating(dtype) ? DType::kFloat64 : DType::kInt64);
  for (int64_t i = 0; i < out.size(); ++i) {
    if (dtype == DType::kBool) {
      out.SetString(i, in.data<int64_t>()[i] != 0 ? "true" : "false");
    } else if (dtype == DType::kString) {
      out.SetString(i, Padded(std::string(in.string(i)), width, fill == "-" ? '-' : 0, false));
    } else {
      std::string text = IsFloating(dtype)
                             ? Printed(format, precision < 0 ? 6 : precision, in.data<double>()[i])
                         : IsUnsigned(dtype) ? std::to_string(in.data<uint64_t>()[i])
                                             : std::to_string(in.data<int64_t>()[i]);
      ReplaceFirst(text, point, ".");
      out.SetString(i, Padded(std::move(text), width, fill.c_str()[0], !IsUnsigned(dtype)));
    }
  }
}

void CsvShape(ShapeContext& c) {
  Require(c.attr("field_delim").AsString().size() == 1, "field_delim must be one character");
  const Ints& selected = c.attr("select_cols").AsInts();
  Require(selected.empty() ||
              (std::ssize(selected) == c.num_outputs() && selected[0] >= 0 &&
               std::ranges::adjacent_find(selected, std::greater_equal()) == selected.end()),
          "select_cols must rise from 0 or more, and have one column for each default");
  for (int i = 0; i < c.num_outputs(); ++i) {
    const DType dtype = c.input_type(i + 1);
    Require(dtype == DType::kString ||
                (dtype != DType::kBool && dtype == ComputeType(dtype) && !IsOpaque(dtype)),
            "a column cannot be ", dtype);
    Require(c.input(i + 1).rank() <= 1 && c.input(i + 1).num_elements() <= 1,
            "a default has one value or none, but that of column ", i, " has ", c.input(i + 1));
    c.set_output(i, c.input(0));
  }
}

// Removes a field from the record, but not the delimiter after it.
void TakeField(std::string_view& record, char delimiter, bool has_quotes, std::string& field) {
  if (!has_quotes || !record.starts_with('"')) {
    field = record.substr(0, record.find(delimiter));
    record.remove_prefix(field.size());
    Require(field.find_first_of(has_quotes ? "\"\r\n" : "\r\n") == field.npos,
            "a field with quotes or line ends must itself be in quotes");
    return;
  }
  field.clear();
  for (;; field += '"') {
    const size_t end = record.find('"', 1);
    Require(end != record.npos, "a quote is not closed");
    field += record.substr(1, end - 1);
    record.remove_prefix(end + 1);
    if (!record.starts_with('"')) break;
  }
  Require(record.empty() || record[0] == delimiter, "a quote within quotes must be doubled");
}

void DecodeCsv(KernelContext& c) {
  const char delimiter = c.attr("field_delim").AsString()[0];
  const bool has_quotes = c.attr("use_quote_delim").AsBool();
  const std::string& missing = c.attr("na_value").AsString();
  const Ints& selected = c.attr("select_cols").AsInts();
  const int width = c.num_outputs();
  std::vector<const Tensor*> columns;
  for (int i = 0; i < width; ++i) columns.push_back(&c.Allocate(i));
  std::string field;
  const auto store = [&](int64_t row, int i) {
    const Tensor &out = *columns[i], &fallback = c.input(i + 1);
    if (field.empty() || field == missing) {
      Require(fallback.size() > 0, "field ", i, " is required, but is missing");
      std::memcpy(out.data() + row * fallback.byte_size(), fallback.data(), fallback.byte_size());
    } else {
      out.dtype() == DType::kString ? out.SetString(row, field) : ParseInto(out, row, field);
    }
  };
  for (int64_t row = 0; row < c.input(0).size(); ++row) try {
      std::string_view record = c.input(0).string(row);
      int count = 0;
      bool has_more = !record.empty();
      for (int64_t column = 0; has_more && (selected.empty() || count < width); ++column) {
        TakeField(record, delimiter, has_quotes, field);
        has_more = !record.empty();
        record.remove_prefix(has_more);
        if (!selected.empty() && selected[count] != column) continue;
        if (count++ < width) store(row, count - 1);
      }
      Require(count == width, "expected ", width, " fields, but it has ", count);
    } catch (Error& error) {
      error.AddContext(Join({"record ", row}));
      throw;
    }
}

TF_REGISTER_OP(StringToNumber, .inputs = "string_tensor: string", .outputs = "output: out_type",
               .attrs = "out_type: float32|float64|index|uint32|uint64 = float32",
               .shape = ShapeOfInput, .doc = "Reads each string as a number.");
TF_REGISTER_KERNEL(StringToNumber, kCpu, ToNumber, {.all_types = true});

TF_REGISTER_OP(AsString, .inputs = "input: T", .outputs = "output: string",
               .attrs =
                   "T: numeric|bool|string; precision: int = -1; scientific: bool = false; "
                   "shortest: bool = false; width: int = -1; fill: string = ''",
               .shape = ShapeOfInput, .doc = "Writes each element as a string.");
TF_REGISTER_KERNEL(AsString, kCpu, ToText, {.all_types = true});

TF_REGISTER_OP(DecodeCSV, .inputs = "records: string; record_defaults: OUT_TYPE",
               .outputs = "output: OUT_TYPE",
               .attrs =
                   "OUT_TYPE: list(type); field_delim: string = ','; use_quote_delim: bool = "
                   "true; na_value: string = ''; select_cols: list(int) = []",
               .shape = CsvShape, .doc = "Splits CSV records into one tensor for each column.");
TF_REGISTER_KERNEL(DecodeCSV, kCpu, DecodeCsv, {.all_types = true});

}  // namespace
}  // namespace tf::io
