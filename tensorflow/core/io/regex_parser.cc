// Turns a pattern into the steps of a Regex.

#include <algorithm>
#include <charconv>
#include <utility>

#include "tensorflow/core/io/regex.h"
#include "tensorflow/core/platform/error.h"

namespace tf::io {
namespace {

using Kind = Regex::Kind;
using Ranges = Regex::Ranges;
using Steps = std::vector<Regex::Step>;

constexpr int kLastRune = 0x10ffff, kMaxRepeat = 1000, kMaxDepth = 100, kMaxSteps = 100'000;

// Each two characters are the ends of a range.
constexpr std::pair<std::string_view, std::string_view> kNamedClasses[] = {
    {"d", "09"},           {"s", "\t\n\f\r  "},
    {"w", "09AZ__az"},     {"alnum", "09AZaz"},
    {"alpha", "AZaz"},     {"ascii", {"\0\x7f", 2}},
    {"blank", "\t\t  "},   {"cntrl", {"\0\x1f\x7f\x7f", 4}},
    {"digit", "09"},       {"graph", "!~"},
    {"lower", "az"},       {"print", " ~"},
    {"punct", "!/:@[`{~"}, {"space", "\t\r  "},
    {"upper", "AZ"},       {"word", "09AZ__az"},
    {"xdigit", "09AFaf"},
};

Ranges Complement(Ranges ranges) {
  std::ranges::sort(ranges);
  Ranges others;
  int next = 0;
  for (const auto [low, high] : ranges) {
    if (low > next) others.push_back({next, low - 1});
    next = std::max(next, high + 1);
  }
  if (next <= kLastRune) others.push_back({next, kLastRune});
  return others;
}

int SizeOf(const Steps& steps) { return static_cast<int>(steps.size()); }

class Parser {
 public:
  Parser(std::string_view pattern, Regex& regex)
      : pattern_(pattern), rest_(pattern), regex_(regex) {
    regex.steps = Marked(Alternatives(0), 0);
    Check(rest_.empty(), "a ) closes nothing");
  }

 private:
  struct Flags {
    bool ignores_case = false, has_lines = false, dot_is_all = false, is_lazy = false;
  };

  void Check(bool holds, std::string_view fault) const {
    Require(holds, "Invalid pattern: ", pattern_, ", error: ", fault);
  }

  [[noreturn]] void Refuse(std::string_view what) const {
    Fail(Code::kUnimplemented, what, " is not supported, as in the pattern ", pattern_);
  }

  bool Take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  int TakeRune() {
    Check(!rest_.empty(), "it ends too early");
    const Rune rune = FirstRune(rest_);
    Check(rune.code >= 0, "it is not UTF-8");
    rest_.remove_prefix(rune.size);
    return rune.code;
  }

  // -1 if no digit follows.
  int TakeNumber(int base, size_t most_digits) {
    const std::string_view digits = rest_.substr(0, most_digits);
    unsigned number = 0;
    const auto end = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    if (end.ec != std::errc() || number > INT32_MAX) return -1;
    rest_.remove_prefix(end.ptr - digits.data());
    return static_cast<int>(number);
  }

  void Append(Steps& steps, const Steps& more) const {
    Check(SizeOf(steps) + SizeOf(more) <= kMaxSteps, "it is too large");
    steps.insert(steps.end(), more.begin(), more.end());
  }

  Steps Marked(Steps steps, int group) const {
    if (2 * group >= std::ssize(Marks())) return steps;  // No rewrite can name it.
    steps.insert(steps.begin(), {Kind::kMark, 2 * group});
    steps.push_back({Kind::kMark, 2 * group + 1});
    return steps;
  }

  Steps Alternatives(int depth) {
    Check(depth < kMaxDepth, "its groups are nested too deeply");
    Steps steps;
    std::vector<int> jumps;  // From the end of each alternative to the end of all.
    Steps one = Sequence(depth);
    for (; Take("|"); one = Sequence(depth)) {
      steps.push_back({Kind::kFork, 1, SizeOf(one) + 2});
      Append(steps, one);
      jumps.push_back(SizeOf(steps));
      steps.push_back({Kind::kJump});
    }
    Append(steps, one);
    for (const int jump : jumps) steps[jump].first = SizeOf(steps) - jump;
    return steps;
  }

  Steps Sequence(int depth) {
    Steps steps;
    while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') {
      Check(!TakeCounts(), "there is nothing to repeat");
      Steps atom;
      if (Take("\\Q")) {
        // A count that follows is for the last character alone.
        while (!rest_.empty() && !Take("\\E"))
          Append(steps, std::exchange(atom, Literal(TakeRune())));
      } else {
        atom = Atom(depth);
      }
      if (const auto counts = TakeCounts())
        atom = Repeated(atom, (*counts)[0], (*counts)[1], Take("?") != flags_.is_lazy);
      Append(steps, atom);
    }
    return steps;
  }

  // The least and the most times that something is repeated. A most of -1 is no limit.
  std::optional<std::array<int, 2>> TakeCounts() {
    if (Take("*")) return {{0, -1}};
    if (Take("+")) return {{1, -1}};
    if (Take("?")) return {{0, 1}};
    const std::string_view before = rest_;
    if (Take("{")) {
      const int least = TakeNumber(10, 9), most = Take(",") ? TakeNumber(10, 9) : least;
      if (least >= 0 && Take("}")) {
        Check(std::max(least, most) <= kMaxRepeat && (most < 0 || least <= most), "a bad count");
        return {{least, most}};
      }
    }
    rest_ = before;  // Any other brace stands for itself.
    return std::nullopt;
  }

  Steps Repeated(const Steps& atom, int least, int most, bool is_lazy) const {
    const auto fork = [&](int into, int past) -> Regex::Step {
      return {Kind::kFork, is_lazy ? past : into, is_lazy ? into : past};
    };
    Steps steps;
    if (most < 0 && least == 0) steps.push_back(fork(1, SizeOf(atom) + 2));
    for (int i = 0; i < (most < 0 ? std::max(least, 1) : least); ++i) Append(steps, atom);
    if (most < 0) steps.push_back(fork(-SizeOf(atom), 1));
    for (int left = most - least; most >= 0 && left > 0; --left) {
      steps.push_back(fork(1, left * (SizeOf(atom) + 1)));
      Append(steps, atom);
    }
    return steps;
  }

  Steps Atom(int depth) {
    if (Take("(")) return Group(depth);
    if (Take("[")) return OneOf(Class());
    if (Take(".")) return OneOf(Complement(flags_.dot_is_all ? Ranges() : Ranges{{'\n', '\n'}}));
    const std::pair<std::string_view, Regex::Anchor> anchors[] = {
        {"^", flags_.has_lines ? Regex::kLineStart : Regex::kTextStart},
        {"$", flags_.has_lines ? Regex::kLineEnd : Regex::kTextEnd},
        {"\\A", Regex::kTextStart},
        {"\\z", Regex::kTextEnd},
        {"\\b", Regex::kWordEdge},
        {"\\B", Regex::kNoWordEdge}};
    for (const auto& [text, anchor] : anchors) {
      if (Take(text)) return {{Kind::kAnchor, anchor}};
    }
    Ranges named;
    return TakeEscapedClass(named) ? OneOf(named) : Literal(Character());
  }

  Steps Group(int depth) {
    const Flags outer = flags_;
    int group = 0;
    if (Take("?P<") || Take("?<")) {
      const std::string_view name = rest_.substr(0, rest_.find('>'));
      Check(!name.empty() && name.find_first_of("=!()") == name.npos && Take(name) && Take(">"),
            "a group has a bad name, or looks behind");
      group = ++regex_.groups;
    } else if (Take("?")) {
      TakeFlags();
      if (Take(")")) return {};  // They hold to the end of the enclosing group.
      Check(Take(":"), "a group has an unknown flag, or looks ahead");
    } else {
      group = ++regex_.groups;
    }
    const Steps steps = Alternatives(depth + 1);
    Check(Take(")"), "a ) is missing");
    flags_ = outer;
    return group > 0 ? Marked(steps, group) : steps;
  }

  void TakeFlags() {
    for (bool value = true;;) {
      if (value && Take("-")) {
        value = false;
      } else if (Take("i")) {
        flags_.ignores_case = value;
      } else if (Take("m")) {
        flags_.has_lines = value;
      } else if (Take("s")) {
        flags_.dot_is_all = value;
      } else if (Take("U")) {
        flags_.is_lazy = value;
      } else {
        return;
      }
    }
  }

  Ranges Class() {
    const bool is_negated = Take("^");
    Ranges ranges;
    for (bool is_first = true; is_first || !Take("]"); is_first = false) {
      if (TakeEscapedClass(ranges) || TakePosixClass(ranges)) continue;
      const int low = Character(), high = !rest_.starts_with("-]") && Take("-") ? Character() : low;
      Check(low <= high, "a range runs backwards");
      AddRange(ranges, low, high);
    }
    return is_negated ? Complement(ranges) : ranges;
  }

  bool TakePosixClass(Ranges& ranges) {
    const size_t end = rest_.find(":]", 2);
    if (end == rest_.npos || !Take("[:")) return false;
    const std::string_view name = rest_.substr(0, end - 2);
    rest_.remove_prefix(end);
    Check(name.size() > 2, "there is no such class");
    AddNamed(ranges, name.substr(name[0] == '^'), name[0] == '^');
    return true;
  }

  bool TakeEscapedClass(Ranges& ranges) {
    if (Take("\\p") || Take("\\P")) Refuse("A Unicode class, \\p or \\P,");
    if (Take("\\C")) Refuse("\\C");
    if (rest_.size() < 2 || rest_[0] != '\\') return false;
    const size_t which = std::string_view("dswDSW").find(rest_[1]);
    if (which == rest_.npos) return false;
    rest_.remove_prefix(2);
    AddNamed(ranges, kNamedClasses[which % 3].first, which >= 3);
    return true;
  }

  void AddNamed(Ranges& ranges, std::string_view name, bool is_negated) const {
    Ranges own;
    for (const auto& [known, ends] : kNamedClasses) {
      for (size_t i = 0; known == name && i < ends.size(); i += 2)
        AddRange(own, ends[i], ends[i + 1]);
    }
    Check(!own.empty(), "there is no such class");
    for (const auto range : is_negated ? Complement(own) : own) ranges.push_back(range);
  }

  void AddRange(Ranges& ranges, int low, int high) const {
    ranges.push_back({low, high});
    if (!flags_.ignores_case) return;
    if (high >= 0x80) Refuse("(?i) with characters outside ASCII");
    for (int code = low; code <= high; ++code) {
      const int lower = code | 0x20;
      if (lower >= 'a' && lower <= 'z') ranges.push_back({code ^ 0x20, code ^ 0x20});
      if (lower == 'k') ranges.push_back({0x212a, 0x212a});  // The Kelvin sign.
      if (lower == 's') ranges.push_back({0x17f, 0x17f});    // The long s.
    }
  }

  // One character, which may be escaped.
  int Character() {
    if (!Take("\\")) return TakeRune();
    const auto is_octal = [&](size_t i) { return i < rest_.size() && (rest_[i] & ~7) == '0'; };
    if (is_octal(0) && (rest_[0] == '0' || is_octal(1))) return TakeNumber(8, 3);
    if (Take("x")) {
      const size_t before = rest_.size();
      const bool is_long = Take("{");
      const int code = TakeNumber(16, is_long ? 8 : 2);
      Check(code >= 0 && code <= kLastRune && (is_long ? Take("}") : rest_.size() + 2 == before),
            "a bad \\x");
      return code;
    }
    const int code = TakeRune(), lower = code | 0x20;
    Check(code < 0x80, "an invalid escape");
    if ((lower < 'a' || lower > 'z') && (code < '0' || code > '9')) return code;
    const size_t which = std::string_view("afnrtv").find(static_cast<char>(code));
    Check(which != rest_.npos, "an invalid escape");
    return "\a\f\n\r\t\v"[which];
  }

  Steps Literal(int code) {
    Ranges ranges;
    AddRange(ranges, code, code);
    return OneOf(ranges);
  }

  Steps OneOf(const Ranges& ranges) {
    regex_.classes.push_back(Complement(Complement(ranges)));  // That sorts and joins them.
    return {{Kind::kRune, static_cast<int>(regex_.classes.size()) - 1}};
  }

  const std::string_view pattern_;
  std::string_view rest_;
  Regex& regex_;
  Flags flags_;
};

}  // namespace

Regex::Regex(std::string_view pattern) { Parser(pattern, *this); }

}  // namespace tf::io
