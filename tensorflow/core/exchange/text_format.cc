#include "tensorflow/core/exchange/text_format.h"

#include <algorithm>
#include <charconv>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/message.h"

namespace tf {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {
    if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
  }

  // `end` is empty at the top.
  std::vector<TextField> Fields(std::string_view end, int depth) {
    Expect(depth <= kMaxMessageDepth, "less nesting");
    std::vector<TextField> fields;
    while (end.empty() ? !AtEnd() : !Take(end)) {
      const std::string name = Word();
      Take(":");
      if (!Take("[")) {
        fields.push_back(Value(name, depth));
      } else if (!Take("]")) {
        do fields.push_back(Value(name, depth));
        while (Take(","));
        Expect(Take("]"), "]");
      }
      if (!Take(",")) Take(";");
    }
    return fields;
  }

 private:
  TextField Value(const std::string& name, int depth) {
    if (Take("<<")) return {name, Lines()};
    if (Take("{")) return {name, "", Fields("}", depth + 1), true};
    if (Take("<")) return {name, "", Fields(">", depth + 1), true};
    if (!AtQuote()) return {name, Word()};
    std::string text;
    while (AtQuote()) text += Quoted();
    return {name, text};
  }

  std::string Word() {
    AtEnd();
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n#:,;{}<>[]'\""));
    Expect(!word.empty(), "a name or a value");
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  std::string Quoted() {
    const char quote = Next();
    std::string text;
    for (char c = Next(); c != quote; c = Next()) text += c == '\\' ? Escaped() : c;
    return text;
  }

  char Escaped() {
    constexpr std::string_view kLetters = "abfnrtv\\'\"?", kMeanings = "\a\b\f\n\r\t\v\\'\"?";
    const bool is_hex = rest_.starts_with('x');
    const std::string_view digits = rest_.substr(is_hex, is_hex ? 2 : 3);
    unsigned code = 0;
    const char* end =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8).ptr;
    if (end != digits.data()) {
      rest_.remove_prefix(end - rest_.data());
      return static_cast<char>(code);
    }
    const size_t letter = kLetters.find(Next());
    Expect(letter != kLetters.npos, "a known escape");
    return kMeanings[letter];
  }

  std::string Lines() {
    const std::string_view mark = Line();
    std::string text;
    for (bool first = true; !rest_.starts_with(mark); first = false) {
      Expect(!rest_.empty(), mark);
      text += Join({first ? "" : "\n", Line()});
    }
    rest_.remove_prefix(mark.size());
    return text;
  }

  std::string_view Line() {
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
  }

  char Next() {
    Expect(!rest_.empty() && rest_.front() != '\n', "the end of the string");
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  // Skips spaces and comments.
  bool AtEnd() {
    while (true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      if (!rest_.starts_with('#')) return rest_.empty();
      Line();
    }
  }

  bool AtQuote() { return !AtEnd() && (rest_.front() == '"' || rest_.front() == '\''); }

  bool Take(std::string_view token) {
    if (AtEnd() || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void Expect(bool found, std::string_view what) const {
    if (found) return;
    const int64_t line = 1 + std::count(text_.begin(), text_.end() - rest_.size(), '\n');
    Fail(Code::kInvalidArgument, "line ", line, ": expected ", what);
  }

  const std::string_view text_;
  std::string_view rest_;
};

}  // namespace

std::vector<TextField> ParseTextFormat(std::string_view text) { return Parser(text).Fields("", 0); }

}  // namespace tf
