// Regular expressions in RE2's syntax, https://github.com/google/re2/wiki/Syntax, on UTF-8 text.
// A search follows all alternatives at once, so it takes time in proportion to the text.

#ifndef TENSORFLOW_CORE_IO_REGEX_H_
#define TENSORFLOW_CORE_IO_REGEX_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace tf::io {

// A character and its length in bytes. A byte that starts no valid one has the code -1.
struct Rune {
  int code, size;
};
// `text` must not be empty.
Rune FirstRune(std::string_view text);

struct Regex {
  // Sorted ranges of characters, with both ends.
  using Ranges = std::vector<std::array<int, 2>>;
  enum class Kind { kRune, kFork, kJump, kMark, kAnchor };
  enum Anchor { kTextStart, kTextEnd, kLineStart, kLineEnd, kWordEdge, kNoWordEdge };
  // `first` is an index into `classes`, a distance to go, a slot of Marks, or an Anchor.
  // A fork prefers `first` to `second`.
  struct Step {
    Kind kind;
    int first = 0, second = 0;
  };

  // Fails with kInvalidArgument on a malformed pattern, and with kUnimplemented on one that needs
  // Unicode's tables.
  explicit Regex(std::string_view pattern);

  std::vector<Step> steps;  // To get past the last is to match.
  std::vector<Ranges> classes;
  int groups = 0;
};

// Where the match and its first nine groups start and end, or -1.
using Marks = std::array<ptrdiff_t, 20>;

// Holds the memory for searches with one expression, in one thread.
class Matcher {
 public:
  explicit Matcher(const Regex& regex);

  // The leftmost match from `start` on, as Perl would choose it. With `whole`, it must reach from
  // there to the end.
  std::optional<Marks> Search(std::string_view text, size_t start, bool whole);

 private:
  struct Thread {
    int step;
    Marks marks;
  };

  // Adds to `threads` those that `thread` becomes before it reads the character at `at`.
  void Follow(const Thread& thread, std::string_view text, size_t at, std::vector<Thread>& threads);

  const Regex& regex_;
  std::vector<Thread> current_, next_, stack_;
  std::vector<uint64_t> visits_;  // For each step, the last round in which a thread was there.
  uint64_t round_ = 0;
};

}  // namespace tf::io

#endif  // TENSORFLOW_CORE_IO_REGEX_H_
