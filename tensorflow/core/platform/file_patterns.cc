// Finding the paths that fit a pattern, one level of directories at a time.

#include <utility>

#include "tensorflow/core/platform/file_system.h"

namespace tf {
namespace {

// Removes one UTF-8 character, and returns its bytes, which sort as characters do.
std::string_view TakeCharacter(std::string_view& text) {
  size_t size = 1;
  while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
  return std::exchange(text, text.substr(size)).substr(0, size);
}

std::string_view TakeLiteral(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern[0] == '\\') pattern.remove_prefix(1);
  return TakeCharacter(pattern);
}

// Removes an item other than a star, and returns whether the character fits it.
bool TakeItem(std::string_view& pattern, std::string_view character) {
  if (pattern[0] == '?') return pattern.remove_prefix(1), true;
  if (pattern[0] == '[') {
    std::string_view set = pattern.substr(1);
    const bool is_negated = set.starts_with('^') || set.starts_with('!');
    set.remove_prefix(is_negated);
    for (bool has = false; !set.empty();) {
      std::string_view low = TakeLiteral(set), high = low;
      if (set.size() > 1 && set[0] == '-' && set[1] != ']') {
        set.remove_prefix(1);
        high = TakeLiteral(set);
      }
      has |= low <= character && character <= high;
      if (set.starts_with(']')) return pattern = set.substr(1), has != is_negated;
    }
    // A bracket that is never closed stands for itself.
  }
  return TakeLiteral(pattern) == character;
}

// Only the last star ever has to take more, so the time is at most quadratic.
bool Fits(std::string_view pattern, std::string_view name) {
  std::string_view after_star, untaken;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      pattern = after_star = pattern.substr(1);
      untaken = name;
    } else if (pattern.empty() || !TakeItem(pattern, TakeCharacter(name))) {
      if (untaken.empty()) return false;
      TakeCharacter(untaken);
      pattern = after_star;
      name = untaken;
    }
  }
  return pattern.find_first_not_of('*') == pattern.npos;
}

}  // namespace

std::vector<std::string> FileSystem::Match(Path pattern) {
  constexpr const char* kSpecial = "*?[\\";
  if (pattern.find_first_of(kSpecial) == pattern.npos)
    return Exists(pattern) ? std::vector{pattern} : std::vector<std::string>();
  const std::string start = DirectoryOf(pattern.substr(0, pattern.find_first_of(kSpecial)));
  std::vector<std::string> paths{start.empty() ? "." : start};
  if (!IsDirectory(paths[0])) return {};
  for (std::string_view rest = std::string_view(pattern).substr(start.size()); !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find('/'));
    const bool is_last = part.size() == rest.size();
    rest.remove_prefix(part.size() + !is_last);
    if (part.empty()) continue;
    const bool is_literal = part.find_first_of(kSpecial) == part.npos;
    for (const std::string& directory : std::exchange(paths, {})) {
      std::vector<std::string> names;
      try {
        names = is_literal ? std::vector{std::string(part)} : List(directory);
      } catch (const Error& error) {
        if (error.code() != Code::kPermissionDenied && error.code() != Code::kNotFound) throw;
      }
      for (const std::string& name : names) {
        if (!is_literal && !Fits(part, name)) continue;
        std::string path = JoinPath(directory, name);
        if (is_last ? !is_literal || Exists(path) : IsDirectory(path))
          paths.push_back(std::move(path));
      }
    }
  }
  return paths;
}

}  // namespace tf
