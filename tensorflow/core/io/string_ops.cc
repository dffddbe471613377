// Measuring, cutting and joining strings.

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/io/text.h"

namespace tf::io {
namespace {

bool CountsCharacters(const CallContext& c) {
  const std::string& unit = c.attr("unit").AsString();
  Require(unit == "BYTE" || unit == "UTF8_CHAR", "unit must be BYTE or UTF8_CHAR, not ", unit);
  return unit != "BYTE";
}

bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

int64_t LengthOf(std::string_view text, bool in_characters) {
  return in_characters ? std::ranges::count_if(text, StartsCharacter) : std::ssize(text);
}

// The bytes of the first `count` units.
size_t PrefixSize(std::string_view text, int64_t count, bool in_characters) {
  if (!in_characters) return std::min<uint64_t>(count, text.size());
  size_t size = 0;
  while (size < text.size() && !(StartsCharacter(text[size]) && count-- == 0)) ++size;
  return size;
}

void Length(KernelContext& c) {
  const bool in_characters = CountsCharacters(c);
  const Tensor& out = c.Allocate(0);
  for (int64_t i = 0; i < out.size(); ++i)
    out.data<int32_t>()[i] = static_cast<int32_t>(LengthOf(c.input(0).string(i), in_characters));
}

void Strip(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  for (int64_t i = 0; i < out.size(); ++i)
    out.data<std::string_view>()[i] = Stripped(c.input(0).string(i));
}

// Changes the case of the 26 letters from `first` on.
void ChangeCase(KernelContext& c, char first) {
  if (!c.attr("encoding").AsString().empty())
    Fail(Code::kUnimplemented, "`encoding` is not supported: only ASCII letters change");
  const Tensor& out = c.Allocate(0);
  for (int64_t i = 0; i < out.size(); ++i) {
    std::string text(c.input(0).string(i));
    for (char& letter : text) letter ^= letter >= first && letter < first + 26 ? 0x20 : 0;
    out.SetString(i, std::move(text));
  }
}

void Substring(KernelContext& c) {
  const bool in_characters = CountsCharacters(c);
  const Ints starts = c.input(1).ToInts(), lengths = c.input(2).ToInts();
  const Tensor& out = c.Allocate(0);
  for (int64_t i = 0; i < out.size(); ++i) {
    std::string_view text = c.input(0).string(SourceOf(i, out.shape(), c.input(0).shape()));
    const int64_t which = SourceOf(i, out.shape(), c.input(1).shape());
    const int64_t size = LengthOf(text, in_characters), start = starts[which];
    Require(start >= -size && start <= size, "pos ", start, " is out of range for string ", i,
            ", of length ", size);
    text.remove_prefix(PrefixSize(text, start < 0 ? start + size : start, in_characters));
    out.data<std::string_view>()[i] =
        text.substr(0, PrefixSize(text, lengths[which] < 0 ? size : lengths[which], in_characters));
  }
}

void JoinShape(ShapeContext& c) {
  Require(c.num_inputs() > 0, "there is nothing to join");
  Shape shape = Shape::Unknown();
  bool are_scalars = true;
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (c.input(i).rank() == 0) continue;
    are_scalars = false;
    shape = Merge(shape, c.input(i));
  }
  c.set_output(0, are_scalars ? Shape() : shape);
}

void JoinStrings(KernelContext& c) {
  const std::string& separator = c.attr("separator").AsString();
  const Tensor& out = c.Allocate(0);
  for (int64_t i = 0; i < out.size(); ++i) {
    std::string text;
    for (int j = 0; j < c.num_inputs(); ++j) {
      if (j > 0) text += separator;
      text += c.input(j).string(c.input(j).shape().rank() > 0 ? i : 0);
    }
    out.SetString(i, std::move(text));
  }
}

// As Python's split: an empty separator stands for runs of whitespace.
void SplitOne(std::string_view text, std::string_view separator, int64_t cuts,
              std::vector<std::string_view>& parts) {
  for (;; --cuts) {
    if (separator.empty()) {
      text.remove_prefix(std::min(text.find_first_not_of(kWhitespace), text.size()));
      if (text.empty()) return;
    }
    const size_t end = cuts == 0           ? text.npos
                       : separator.empty() ? text.find_first_of(kWhitespace)
                                           : text.find(separator);
    parts.push_back(text.substr(0, end));
    if (end == text.npos) return;
    text.remove_prefix(end + separator.size());
  }
}

using Parts = std::vector<std::string_view>;

// `split` appends the parts of one string.
void SplitEach(KernelContext& c, FunctionRef<void(std::string_view, Parts&)> split) {
  Parts parts;
  Ints indices;
  int64_t longest = 0;
  for (int64_t row = 0; row < c.input(0).size(); ++row) {
    const int64_t before = std::ssize(parts);
    split(c.input(0).string(row), parts);
    longest = std::max(longest, std::ssize(parts) - before);
    for (int64_t i = before; i < std::ssize(parts); ++i)
      indices.insert(indices.end(), {row, i - before});
  }
  std::ranges::copy(indices, c.Allocate(0, {std::ssize(parts), 2}).data<int64_t>());
  std::ranges::copy(parts, c.Allocate(1, {std::ssize(parts)}).data<std::string_view>());
  c.set_output(2, Tensor::FromInts(DType::kInt64, {c.input(0).size(), longest}));
}

void Split(KernelContext& c) {
  const int64_t cuts = c.attr("maxsplit").AsInt();
  SplitEach(c, [&](std::string_view text, Parts& parts) {
    SplitOne(text, c.input(1).string(), cuts > 0 ? cuts : -1, parts);
  });
}

// Each byte of the delimiter separates. With none, each byte of the text is a part.
void SplitAtBytes(KernelContext& c) {
  const std::string_view delimiters = c.input(1).string();
  const bool keeps_empty = !c.attr("skip_empty").AsBool();
  SplitEach(c, [&](std::string_view text, Parts& parts) {
    for (size_t at = 0; delimiters.empty() && at < text.size(); ++at)
      parts.push_back(text.substr(at, 1));
    if (delimiters.empty() || text.empty()) return;
    for (size_t at = 0, end = 0; at <= text.size(); at = end + 1) {
      end = std::min(text.find_first_of(delimiters, at), text.size());
      if (end > at || keeps_empty) parts.push_back(text.substr(at, end - at));
    }
  });
}

void SplitShape(ShapeContext& c) {
  c.InputOfRank(0, 1);
  c.InputOfRank(1, 0);
  c.set_output(0, {kUnknownDim, 2});
  c.set_output(1, Shape::OfRank(1));
  c.set_output(2, {2});
}

void ReduceJoinShape(ShapeContext& c) {
  if (!c.input(0).has_rank() || c.value(1) == nullptr) return;
  constexpr int64_t kReduced = -2;
  Ints dims = c.input(0).dims();
  for (const int64_t axis : c.value(1)->ToInts()) {
    int64_t& size = dims[CanonicalAxis(axis, c.input(0).rank())];
    Require(size != kReduced, "the axis ", axis, " is given twice");
    size = kReduced;
  }
  if (c.attr("keep_dims").AsBool()) std::ranges::replace(dims, kReduced, 1);
  std::erase(dims, kReduced);
  c.set_output(0, Shape(std::move(dims)));
}

void ReduceJoin(KernelContext& c) {
  const Shape& shape = c.input(0).shape();
  const Tensor& out = c.Allocate(0);
  if (c.input(0).size() == 0) return;
  // Where the strings lie that go into the first result. The first axis given changes fastest.
  Ints offsets{0}, kept = shape.dims();
  for (const int64_t given : c.input(1).ToInts()) {
    const int axis = CanonicalAxis(given, shape.rank());
    const int64_t count = std::ssize(offsets), stride = shape.Product(axis + 1, shape.rank());
    for (int64_t i = count; i < count * shape[axis]; ++i)
      offsets.push_back(offsets[i - count] + stride);
    kept[axis] = 1;
  }
  const std::string& separator = c.attr("separator").AsString();
  for (int64_t i = 0; i < out.size(); ++i) {
    int64_t first = 0;
    for (int64_t axis = shape.rank() - 1, rest = i, stride = 1; axis >= 0;
         stride *= shape[axis--]) {
      first += rest % kept[axis] * stride;
      rest /= kept[axis];
    }
    std::string text(c.input(0).string(first));
    for (size_t j = 1; j < offsets.size(); ++j)
      (text += separator) += c.input(0).string(first + offsets[j]);
    out.SetString(i, std::move(text));
  }
}

#define ONE_TO_ONE .inputs = "input: string", .outputs = "output: string"

TF_REGISTER_OP(StringLength, .inputs = "input: string", .outputs = "output: int32",
               .attrs = "unit: string = 'BYTE'", .shape = ShapeOfInput,
               .doc = "Returns the length of each string.");
TF_REGISTER_KERNEL(StringLength, kCpu, Length);

TF_REGISTER_OP(StringStrip, ONE_TO_ONE, .shape = ShapeOfInput,
               .doc = "Removes the whitespace around each string.");
TF_REGISTER_KERNEL(StringStrip, kCpu, Strip);

TF_REGISTER_OP(StringLower, ONE_TO_ONE, .attrs = "encoding: string = ''", .shape = ShapeOfInput,
               .doc = "Turns ASCII letters to lower case.");
TF_REGISTER_KERNEL(StringLower, kCpu, [](KernelContext& c) { ChangeCase(c, 'A'); });

TF_REGISTER_OP(StringUpper, ONE_TO_ONE, .attrs = "encoding: string = ''", .shape = ShapeOfInput,
               .doc = "Turns ASCII letters to upper case.");
TF_REGISTER_KERNEL(StringUpper, kCpu, [](KernelContext& c) { ChangeCase(c, 'a'); });

TF_REGISTER_OP(
    Substr, .inputs = "input: string; pos: T; len: T", .outputs = "output: string",
    .attrs = "T: index; unit: string = 'BYTE'",
    .shape =
        [](ShapeContext& c) {
          c.set_output(0, Broadcast(c.input(0), Merge(c.input(1), c.input(2))));
        },
    .doc = "Returns a part of each string.");
TF_REGISTER_KERNEL(Substr, kCpu, Substring);

TF_REGISTER_OP(StringJoin, .inputs = "inputs: N * string", .outputs = "output: string",
               .attrs = "N: int; separator: string = ''", .shape = JoinShape,
               .doc = "Joins strings element by element.");
TF_REGISTER_KERNEL(StringJoin, kCpu, JoinStrings);

TF_REGISTER_OP(StringSplitV2, .inputs = "input: string; sep: string",
               .outputs = "indices: int64; values: string; shape: int64",
               .attrs = "maxsplit: int = -1", .shape = SplitShape,
               .doc = "Splits each string, into the rows of a sparse tensor.");
TF_REGISTER_KERNEL(StringSplitV2, kCpu, Split);

TF_REGISTER_OP(StringSplit, .inputs = "input: string; delimiter: string",
               .outputs = "indices: int64; values: string; shape: int64",
               .attrs = "skip_empty: bool = true", .shape = SplitShape,
               .doc = "Splits each string at any of some bytes, into a sparse tensor.");
TF_REGISTER_KERNEL(StringSplit, kCpu, SplitAtBytes);

TF_REGISTER_OP(ReduceJoin, .inputs = "inputs: string; reduction_indices: int32",
               .outputs = "output: string",
               .attrs = "keep_dims: bool = false; separator: string = ''", .shape = ReduceJoinShape,
               .doc = "Joins the strings along some axes.");
TF_REGISTER_KERNEL(ReduceJoin, kCpu, ReduceJoin);

}  // namespace
}  // namespace tf::io
