// Kernels that print and check.

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"

namespace tf {
namespace {

// With few digits if those give the number back.
std::string FormatReal(double x, bool is_double) {
  if (std::isnan(x)) return "nan";
  char text[32];
  std::snprintf(text, sizeof text, "%.*g", is_double ? 15 : 6, x);
  if (is_double ? std::strtod(text, nullptr) != x : std::strtof(text, nullptr) != x) {
    std::snprintf(text, sizeof text, "%.*g", is_double ? 17 : 9, x);
  }
  return text;
}

std::string Quote(std::string_view text) {
  constexpr std::string_view kSpecial = "\n\r\t\"'\\", kLetters = "nrt\"'\\";
  std::string out = "\"";
  for (const unsigned char c : text) {
    char code[8] = {static_cast<char>(c)};
    if (const size_t i = kSpecial.find(c); i != kSpecial.npos) {
      std::snprintf(code, sizeof code, "\\%c", kLetters[i]);
    } else if (c < ' ' || c == 127) {
      std::snprintf(code, sizeof code, "\\%03o", c);
    }
    out += code;
  }
  return out + '"';
}

std::string FormatElement(const Tensor& x, int64_t i, bool quote) {
  if (IsOpaque(x.dtype())) return Join({"<", x.dtype(), ">"});
  if (x.dtype() == DType::kString) return quote ? Quote(x.string(i)) : std::string(x.string(i));
  if (x.dtype() == DType::kUint64) return std::to_string(x.data<uint64_t>()[i]);
  const Tensor element = x.View(i, Shape());
  if (IsComplex(x.dtype())) {
    const Tensor parts(PartType(x.dtype()), {2}, element.shared_buffer());
    return Join({"(", FormatElement(parts, 0, quote), ",", FormatElement(parts, 1, quote), ")"});
  }
  if (IsFloating(x.dtype())) return FormatReal(element.ToDouble(), x.dtype() == DType::kFloat64);
  return Join({Convert(element, DType::kInt64).ToInt()});
}

// Shows `ends` items at each end of each axis, or all if that is negative.
void AppendAxis(std::string& out, const Tensor& x, int axis, int64_t first, int64_t ends) {
  const int rank = x.shape().rank();
  if (axis == rank) return void(out += FormatElement(x, first, /*quote=*/rank > 0));
  const int64_t size = x.shape()[axis], stride = x.shape().Product(axis + 1, rank);
  const std::string gap =
      axis + 1 == rank ? " " : std::string(rank - axis - 1, '\n') + std::string(axis + 1, ' ');
  out += '[';
  for (int64_t i = 0; i < size; ++i) {
    if (i > 0) out += gap;
    if (i == ends && size - ends > ends) {
      out += "...";
      i = size - ends - 1;
    } else {
      AppendAxis(out, x, axis + 1, first + i * stride, ends);
    }
  }
  out += ']';
}

void Format(KernelContext& c) {
  std::string_view rest = c.attr("template").AsString();
  const std::string& mark = c.attr("placeholder").AsString();
  Require(!mark.empty(), "the placeholder is empty");
  std::string out;
  for (int i = 0; i < c.num_inputs(); ++i) {
    const size_t place = rest.find(mark);
    Require(place != rest.npos, "the template has fewer placeholders than there are tensors");
    out += rest.substr(0, place);
    rest.remove_prefix(place + mark.size());
    if (c.input(i).size() == 0) {
      out += "[]";
    } else {
      AppendAxis(out, c.input(i), 0, 0, c.attr("summarize").AsInt());
    }
  }
  Require(rest.find(mark) == rest.npos,
          "the template has more placeholders than there are tensors");
  c.set_output(0, Tensor::String(out.append(rest)));
}

void Print(KernelContext& c) {
  const std::string& stream = c.attr("output_stream").AsString();
  const bool is_file = stream.starts_with("file://");
  Require(is_file || stream == "stdout" || stream == "stderr", "output_stream '", stream,
          "' is not supported; use stdout, stderr or file://PATH");
  const std::string text = Join({c.input(0).string(), c.attr("end").AsString()});
  std::FILE* file = is_file ? std::fopen(stream.c_str() + std::strlen("file://"), "ab")
                            : (stream == "stdout" ? stdout : stderr);
  if (file == nullptr)
    Fail(Code::kNotFound, "cannot open ", stream, ": ", std::string(std::strerror(errno)));
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  const bool flushed = (is_file ? std::fclose(file) : std::fflush(file)) == 0;
  if (is_file && !(written && flushed)) Fail(Code::kUnknown, "cannot write to ", stream);
}

void Assert(KernelContext& c) {
  Require(c.input(0).size() == 1, "the condition must be one bool, but has shape ",
          c.input(0).shape());
  if (*c.input(0).data<bool>()) return;
  const int64_t limit = c.attr("summarize").AsInt();
  std::string shown;
  for (int i = 1; i < c.num_inputs(); ++i) {
    shown += " [";
    for (int64_t j = 0; j < c.input(i).size(); ++j) {
      if (j == limit) {
        shown += "...";
        break;
      }
      shown += (j > 0 ? " " : "") + FormatElement(c.input(i), j, /*quote=*/false);
    }
    shown += ']';
  }
  Fail(Code::kInvalidArgument, "assertion failed:", shown);
}

void CheckNumerics(KernelContext& c) {
  bool has_nan = false, has_inf = false;
  VisitFloating(c.input_type(0), [&]<typename T>(T) {
    for (const T x : std::span(c.input(0).data<T>(), c.input(0).size())) {
      has_nan |= std::isnan(x);
      has_inf |= std::isinf(x);
    }
  });
  Require(!has_nan && !has_inf, c.attr("message").AsString(), " : Tensor had ",
          has_inf ? (has_nan ? "Inf and NaN" : "Inf") : "NaN", " values");
  c.set_output(0, c.input(0));
}

TF_REGISTER_KERNEL(StringFormat, kCpu, Format, {.all_types = true});
TF_REGISTER_KERNEL(PrintV2, kCpu, Print, {.all_types = true});
TF_REGISTER_KERNEL(Assert, kCpu, Assert, {.all_types = true});
TF_REGISTER_KERNEL(CheckNumerics, kCpu, CheckNumerics);

}  // namespace
}  // namespace tf
