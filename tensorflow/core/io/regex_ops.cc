// Matching regular expressions, and the ops that do.

#include <utility>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/io/regex.h"
#include "tensorflow/core/io/text.h"

namespace tf::io {
namespace {

bool IsInWord(std::string_view text, size_t at) {
  if (at >= text.size()) return false;
  const char c = text[at], lower = c | 0x20;
  return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

bool Holds(int anchor, std::string_view text, size_t at) {
  switch (anchor) {
    case Regex::kTextStart:
      return at == 0;
    case Regex::kTextEnd:
      return at == text.size();
    case Regex::kLineStart:
      return at == 0 || text[at - 1] == '\n';
    case Regex::kLineEnd:
      return at == text.size() || text[at] == '\n';
    default:
      return (IsInWord(text, at - 1) != IsInWord(text, at)) == (anchor == Regex::kWordEdge);
  }
}

bool Contains(const Regex::Ranges& ranges, int code) {
  const auto range = std::ranges::partition_point(ranges, [&](auto r) { return r[1] < code; });
  return range != ranges.end() && (*range)[0] <= code;
}

}  // namespace

Rune FirstRune(std::string_view text) {
  const int first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return {first, 1};
  const int size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  if (first < 0xc2 || first > 0xf4 || std::ssize(text) < size) return {-1, 1};
  int code = first & 0x7f >> size;
  for (int i = 1; i < size; ++i) {
    if ((text[i] & 0xc0) != 0x80) return {-1, 1};
    code = code << 6 | (text[i] & 0x3f);
  }
  constexpr int kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  return code < kLeast[size] || code > 0x10ffff ? Rune{-1, 1} : Rune{code, size};
}

Matcher::Matcher(const Regex& regex) : regex_(regex), visits_(regex.steps.size() + 1) {}

void Matcher::Follow(const Thread& thread, std::string_view text, size_t at,
                     std::vector<Thread>& threads) {
  for (stack_.push_back(thread); !stack_.empty();) {
    Thread next = stack_.back();
    stack_.pop_back();
    // The first thread to reach a step is the preferred one, and later ones can do no more.
    while (std::exchange(visits_[next.step], round_) != round_) {
      if (next.step == std::ssize(regex_.steps) ||
          regex_.steps[next.step].kind == Regex::Kind::kRune) {
        threads.push_back(next);
        break;
      }
      const auto [kind, first, second] = regex_.steps[next.step];
      if (kind == Regex::Kind::kAnchor && !Holds(first, text, at)) break;
      if (kind == Regex::Kind::kMark) next.marks[first] = at;
      if (kind == Regex::Kind::kFork) stack_.push_back({next.step + second, next.marks});
      next.step += kind == Regex::Kind::kFork || kind == Regex::Kind::kJump ? first : 1;
    }
  }
}

std::optional<Marks> Matcher::Search(std::string_view text, size_t start, bool whole) {
  std::optional<Marks> match;
  Thread fresh{0};
  fresh.marks.fill(-1);
  current_.clear();
  ++round_;
  for (size_t at = start;;) {
    if (!match && (!whole || at == start)) Follow(fresh, text, at, current_);
    const bool is_end = at == text.size();
    const Rune rune = is_end ? Rune{-1, 0} : FirstRune(text.substr(at));
    at += rune.size;
    next_.clear();
    ++round_;
    for (Thread& thread : current_) {
      if (thread.step < std::ssize(regex_.steps)) {
        const Regex::Ranges& ranges = regex_.classes[regex_.steps[thread.step++].first];
        if (Contains(ranges, rune.code)) Follow(thread, text, at, next_);
      } else if (!whole || is_end) {
        match = thread.marks;
        break;  // The other threads are less preferred.
      }
    }
    current_.swap(next_);
    if (is_end || (current_.empty() && (match || whole))) return match;
  }
}

namespace {

void CheckRewrite(std::string_view rewrite, const Regex& regex) {
  for (size_t i = rewrite.find('\\'); i != rewrite.npos; i = rewrite.find('\\', i + 2)) {
    const char next = i + 1 < rewrite.size() ? rewrite[i + 1] : 0;
    Require(next == '\\' || (next >= '0' && next <= '0' + std::min(regex.groups, 9)),
            "in the rewrite '", rewrite, "', a \\ must come before another or a group's number");
  }
}

void AppendRewrite(std::string& out, std::string_view rewrite, std::string_view text,
                   const Marks& marks) {
  for (size_t i = 0; i < rewrite.size(); ++i) {
    if (rewrite[i] != '\\' || rewrite[++i] == '\\') {
      out += rewrite[i];
    } else if (const int slot = 2 * (rewrite[i] - '0'); marks[slot] >= 0) {
      out += text.substr(marks[slot], marks[slot + 1] - marks[slot]);
    }
  }
}

std::string Replaced(std::string_view text, Matcher& matcher, std::string_view rewrite, bool all) {
  std::string out;
  ptrdiff_t copied = 0, last_end = -1;
  for (size_t at = 0; const std::optional<Marks> marks = matcher.Search(text, at, false);) {
    const ptrdiff_t begin = (*marks)[0], end = (*marks)[1];
    if (end == last_end) {  // An empty match right after another does not count.
      if (at == text.size()) break;
      at += FirstRune(text.substr(at)).size;
      continue;
    }
    out += text.substr(copied, begin - copied);
    AppendRewrite(out, rewrite, text, *marks);
    at = copied = last_end = end;
    if (!all) break;
  }
  return out += text.substr(copied);
}

// The static ops have the pattern as an attr, and the others as an input.
std::shared_ptr<Regex> PatternOf(const KernelContext& c) {
  if (c.num_inputs() > 1) return std::make_shared<Regex>(c.input(1).string());
  return c.State<Regex>([&] { return std::make_shared<Regex>(c.attr("pattern").AsString()); });
}

void FullMatch(KernelContext& c) {
  const auto regex = PatternOf(c);
  Matcher matcher(*regex);
  const Tensor& out = c.Allocate(0);
  for (int64_t i = 0; i < out.size(); ++i)
    out.data<bool>()[i] = matcher.Search(c.input(0).string(i), 0, true).has_value();
}

void Replace(KernelContext& c) {
  const auto regex = PatternOf(c);
  const std::string_view rewrite =
      c.num_inputs() > 1 ? c.input(2).string() : std::string_view(c.attr("rewrite").AsString());
  CheckRewrite(rewrite, *regex);
  const bool all = c.attr("replace_global").AsBool();
  Matcher matcher(*regex);
  const Tensor& out = c.Allocate(0);
  for (int64_t i = 0; i < out.size(); ++i)
    out.SetString(i, Replaced(c.input(0).string(i), matcher, rewrite, all));
}

void RegexShape(ShapeContext& c) {
  for (int i = 1; i < c.num_inputs(); ++i) c.InputOfRank(i, 0);
  // So that a model with a pattern that is not supported is refused when it is loaded.
  if (c.for_graph() && c.num_inputs() == 1) Regex{c.attr("pattern").AsString()};
  ShapeOfInput(c);
}

TF_REGISTER_OP(RegexFullMatch, .inputs = "input: string; pattern: string",
               .outputs = "output: bool", .shape = RegexShape,
               .doc = "Returns whether a regular expression matches all of each string.");
TF_REGISTER_KERNEL(RegexFullMatch, kCpu, FullMatch);
TF_REGISTER_OP(StaticRegexFullMatch, .inputs = "input: string", .outputs = "output: bool",
               .attrs = "pattern: string", .shape = RegexShape,
               .doc = "RegexFullMatch with a fixed pattern.");
TF_REGISTER_KERNEL(StaticRegexFullMatch, kCpu, FullMatch);
TF_REGISTER_OP(RegexReplace, .inputs = "input: string; pattern: string; rewrite: string",
               .outputs = "output: string", .attrs = "replace_global: bool = true",
               .shape = RegexShape, .doc = "Replaces the matches of a regular expression.");
TF_REGISTER_KERNEL(RegexReplace, kCpu, Replace);
TF_REGISTER_OP(StaticRegexReplace, .inputs = "input: string", .outputs = "output: string",
               .attrs = "pattern: string; rewrite: string; replace_global: bool = true",
               .shape = RegexShape, .doc = "RegexReplace with a fixed pattern and rewrite.");
TF_REGISTER_KERNEL(StaticRegexReplace, kCpu, Replace);

}  // namespace
}  // namespace tf::io
