#include "tensorflow/core/framework/device_name.h"

#include <algorithm>
#include <charconv>

#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

// Returns what comes before the first `separator`, and leaves what follows it.
std::string_view Take(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), first.size() + 1));
  return first;
}

bool ReadNumber(std::string_view text, int& number) {
  if (text == "*") return true;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() && number >= 0;
}

bool ReadWord(std::string_view text, std::string& word) {
  if (text == "*") return true;
  word = text;
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-';
  });
}

bool ReadPart(std::string_view part, DeviceName& name) {
  std::string_view key = Take(part, ':');
  if (key == "job") return ReadWord(part, name.job);
  if (key == "replica") return ReadNumber(part, name.replica);
  if (key == "task") return ReadNumber(part, name.task);
  const bool is_long = key == "device";
  if (is_long) key = Take(part, ':');
  key = key == "cpu" ? "CPU" : key == "gpu" ? "GPU" : key;
  if (!name.type.empty() || !(is_long || key == "CPU" || key == "GPU")) return false;
  return ReadWord(key, name.type) && (part.empty() || ReadNumber(part, name.index));
}

}  // namespace

DeviceName DeviceName::Parse(std::string_view text) {
  DeviceName name;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view part = Take(rest, '/');
    Require(part.empty() || ReadPart(part, name), "cannot read '", part.substr(0, 100),
            "' in the device name '", text.substr(0, 200), "'; write it like /GPU:0 or ",
            "/job:worker/task:1/device:CPU:0");
  }
  return name;
}

DeviceName DeviceName::Within(const DeviceName& outer) const {
  return {job.empty() ? outer.job : job, replica == kAny ? outer.replica : replica,
          task == kAny ? outer.task : task, type.empty() ? outer.type : type,
          index == kAny ? outer.index : index};
}

std::string DeviceName::ToString() const {
  std::string text;
  if (!job.empty()) text += "/job:" + job;
  if (replica != kAny) text += Join({"/replica:", replica});
  if (task != kAny) text += Join({"/task:", task});
  if (type.empty() && index == kAny) return text;
  return Join(
      {text, "/device:", type.empty() ? "*" : type, ":", index == kAny ? "*" : Join({index})});
}

bool NamesTask(std::string_view device) {
  return device.find("job:") != device.npos || device.find("task:") != device.npos;
}

}  // namespace tf
