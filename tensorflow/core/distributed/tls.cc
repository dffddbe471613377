#include "tensorflow/core/distributed/tls.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/file_system.h"

namespace tf::cluster {
namespace {

constexpr const char* kVariables[] = {"TF_TLS_CERTIFICATE", "TF_TLS_PRIVATE_KEY",
                                      "TF_TLS_AUTHORITY"};
constexpr std::string_view kPemStart = "-----BEGIN";
constexpr int64_t kLargestFile = 1 << 20;

bool IsSet(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != 0;
}

std::string ReadPem(const char* variable) {
  Require(IsSet(variable), "TLS is set up in part. Set ", variable, " too.");
  const std::string path = std::getenv(variable);
  // It may be a key, so it is never repeated.
  Require(path.find(kPemStart) == path.npos, variable,
          " must be the name of a file, not its contents.");
  try {
    Require(FileSystemOf(path).Size(path) <= kLargestFile, path, " is larger than 1 MB");
    const std::string text = ReadWholeFile(path);
    const size_t start = text.find(kPemStart);
    Require(start != text.npos, path, " is not a PEM file");
    Require(text.find("ENCRYPTED") == text.npos, path, " must have no password");
    return text.substr(start);  // OpenSSL would stumble over a byte order mark.
  } catch (Error& error) {
    error.AddContext(variable);
    throw;
  }
}

}  // namespace

std::optional<Tls> TlsFromEnvironment() {
  if (std::ranges::none_of(kVariables, IsSet)) return std::nullopt;
  return Tls{ReadPem(kVariables[0]), ReadPem(kVariables[1]), ReadPem(kVariables[2])};
}

}  // namespace tf::cluster
