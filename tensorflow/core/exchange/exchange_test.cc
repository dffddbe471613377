#include <gtest/gtest.h>

#include <cstdio>
#include <random>
#include <string>

#include "tensorflow/core/exchange/api_def_map.h"
#include "tensorflow/core/exchange/config.h"
#include "tensorflow/core/exchange/export.h"
#include "tensorflow/core/exchange/import.h"
#include "tensorflow/core/exchange/op_list.h"

namespace tf {
namespace {

// What TensorFlow 2.22 made of `control_flow` in tools/oracle/exchange_models.py.
std::string Sample() {
  std::string bytes(1 << 20, 0);
  FILE* file = std::fopen("tensorflow/core/exchange/testdata/control_flow.pb", "rb");
  Require(file != nullptr, "the sample is missing");
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  std::fclose(file);
  return bytes;
}

// Fails only by throwing an Error, and then with nothing added.
std::shared_ptr<Graph> Import(std::string_view bytes) {
  auto graph = std::make_shared<Graph>();
  FunctionLibrary library;
  try {
    ImportGraphDef(bytes, {}, *graph, library);
  } catch (const Error& error) {
    EXPECT_NE(error.code(), Code::kInternal) << error.what();
    EXPECT_EQ(graph->size() + library.entries().size(), 0u) << error.what();
    throw;
  }
  return graph;
}

Tensor RunSample(const std::shared_ptr<Graph>& graph, int64_t timeout_ms = 0) {
  const Tensor x(DType::kFloat32, {1, 4});
  for (int i = 0; i < 4; ++i) x.data<float>()[i] = i;
  return Session(graph, {.timeout_ms = timeout_ms})
      .Run({{graph->Find("x"), 0}}, {&x, 1}, {{graph->Find("Identity"), 0}}, {})[0];
}

std::string ErrorOf(std::string_view bytes) {
  try {
    Import(bytes);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

// A field that holds text or a message.
std::string Field(int number, const std::string& bytes) {
  return Varint(number << 3 | 2) + Varint(bytes.size()) + bytes;
}

// Changes one value somewhere in a message, and keeps the lengths around it right. That reaches the
// importer far more often than a changed byte does.
class Mutator {
 public:
  explicit Mutator(int seed) : random_(seed) {}

  size_t Below(size_t count) { return random_() % count; }

  std::string Mutate(const std::string& message) {
    std::vector<Part> parts;
    if (!Split(message, parts) || parts.empty()) return Text(message);
    // Long parts are likelier, so that all depths get their share.
    size_t at = 0;
    for (size_t left = Below(message.size()); at + 1 < parts.size() && left >= parts[at].size; ++at)
      left -= parts[at].size;
    Part& part = parts[at];
    const int choice = Below(16);
    if (choice == 0) {
      parts.erase(parts.begin() + at);
    } else if (choice == 1) {
      parts.push_back(Part(part));
    } else if (choice == 2) {
      part.value = parts[Below(parts.size())].value;
    } else if (part.tag % 8 == 2) {
      part.value = Mutate(part.value);
    } else if (part.tag % 8 == 0) {
      constexpr int64_t kNumbers[] = {
          0, 1, 2, 3, 7, 9, 20, 21, 255, -1, -2, 1 << 24, int64_t{1} << 40, INT64_MAX, INT64_MIN};
      part.value = Varint(kNumbers[Below(std::size(kNumbers))]);
    }
    std::string bytes;
    for (const Part& each : parts)
      bytes += each.tag % 8 == 2 ? Field(each.tag >> 3, each.value) : Varint(each.tag) + each.value;
    return bytes;
  }

  // Another text that was seen before, or this one with a byte changed.
  std::string Text(std::string text) {
    seen_.push_back(text);
    if (text.empty() || Below(3) > 0) return seen_[Below(seen_.size())];
    text[Below(text.size())] = Below(2) ? "01:^/_{<\"\\"[Below(10)] : static_cast<char>(random_());
    return text;
  }

 private:
  struct Part {
    uint64_t tag;
    std::string value;
    size_t size;
  };

  static bool Split(std::string_view rest, std::vector<Part>& parts) {
    const auto take = [&](uint64_t& value) {
      value = 0;
      for (int shift = 0; !rest.empty() && shift < 64; shift += 7) {
        const auto byte = static_cast<unsigned char>(rest[0]);
        rest.remove_prefix(1);
        value |= uint64_t{byte & 0x7fu} << shift;
        if (byte < 0x80) return true;
      }
      return false;
    };
    for (uint64_t tag, number; !rest.empty();) {
      const size_t before = rest.size();
      // No message here has a larger number, which tells most texts apart.
      if (!take(tag) || tag >> 3 > 20 || (tag % 8 != 0 && tag % 8 != 2) || !take(number))
        return false;
      if (tag % 8 == 2 && number > rest.size()) return false;
      const std::string value = tag % 8 == 0 ? Varint(number) : std::string(rest.substr(0, number));
      rest.remove_prefix(tag % 8 == 0 ? 0 : number);
      parts.push_back({tag, value, before - rest.size()});
    }
    return true;
  }

  std::mt19937_64 random_;
  std::vector<std::string> seen_;
};

TEST(ExchangeTest, TheStoredSampleRunsBeforeAndAfterARoundTrip) {
  const std::string exported = SerializeGraph(*Import(Sample()));
  for (const std::string& bytes : {Sample(), exported}) {
    const Tensor y = RunSample(Import(bytes));
    ASSERT_EQ(y.shape(), Shape({1, 2}));
    EXPECT_NEAR(y.data<float>()[0], 8.861101, 1e-4);
    EXPECT_NEAR(y.data<float>()[1], 10.887132, 1e-4);
  }
}

TEST(ExchangeTest, CorruptGraphsAreRefusedOrRunButNeverCrash) {
  const std::string sample = Sample();
  Mutator mutator(1);
  int imported = 0, refused = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string bytes = sample;
    if (round % 10 == 0) bytes.resize(mutator.Below(bytes.size()));
    if (round % 10 == 1) bytes[mutator.Below(bytes.size())] = static_cast<char>(mutator.Below(256));
    for (int n = round % 10 < 2 ? 0 : 1 + round % 3; n > 0; --n) bytes = mutator.Mutate(bytes);
    try {
      const std::shared_ptr<Graph> graph = Import(bytes);
      ++imported;
      EXPECT_EQ(ErrorOf(SerializeGraph(*graph)), "no error") << "round " << round;
      RunSample(graph, /*timeout_ms=*/20);
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(imported, 100);
  EXPECT_GT(refused, 500);
}

TEST(ExchangeTest, DeepMessagesAreRefused) {
  std::string value;
  for (int i = 0; i < 5000; ++i) value = Field(10, Field(2, Field(1, "f") + Field(2, value)));
  EXPECT_NE(
      ErrorOf(Field(1, Field(5, Field(1, "f") + Field(2, value)))).find("nested more than 100"),
      std::string::npos);
  // Groups within a field that nobody knows.
  EXPECT_NE(ErrorOf(std::string(1 << 20, 15 << 3 | 3)), "no error");
}

TEST(ExchangeTest, ALongChainInReverseNeedsNoRecursion) {
  std::string bytes;
  for (int i = 20000; i >= 0; --i) {
    bytes += Field(1, Field(1, std::to_string(i)) + Field(2, "NoOp") +
                          (i > 0 ? Field(3, "^" + std::to_string(i - 1)) : ""));
  }
  EXPECT_EQ(Import(bytes)->node(20000).name, "20000");
}

TEST(ExchangeTest, CorruptOptionsAndTextsNeverCrash) {
  const std::string config = Field(10, Field(10, Field(100, "constfold") + "\x18\x02")) +
                             Field(1, Field(1, "CPU") + "\x10\x01");
  const std::string text =
      "op { graph_op_name: 'Sum' attr { name: 'keep_dims' default_value < b: true > } summary: "
      "\"\\x41\\101\"\n"
      "arg_order: ['reduction_indices', 'input'] description: <<END\r\nText\r\nEND\r\n}";
  ApiDefMap map(SerializeAllOps());
  map.Put("\xef\xbb\xbf" + text);
  EXPECT_NE(map.Get("Sum").find(Field(7, "AA") + Field(8, "Text")), std::string::npos);
  EXPECT_TRUE(SessionOptionsFromProto(config).rewrite.constant_folding);
  EXPECT_FALSE(SessionOptionsFromProto(config).rewrite.remapping);
  Mutator mutator(2);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    try {
      round % 2 ? CheckConfigProto(mutator.Mutate(config))
                : map.Put(mutator.Text(text).substr(0, 20 + mutator.Below(300)));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 200);
  std::string deep;
  for (int i = 0; i < 100000; ++i) deep += "a{";
  EXPECT_THROW(map.Put(deep), Error);
}

}  // namespace
}  // namespace tf
