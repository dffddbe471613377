#include "tensorflow/core/exchange/saved_model.h"

#include <gtest/gtest.h>

#include <random>

#include "tensorflow/core/platform/file_system.h"

namespace tf {
namespace {

const std::string kSamples = "tensorflow/core/exchange/testdata/";

struct Loaded {
  explicit Loaded(const std::string& folder, const std::string& tag = "serve") : tag(tag) {
    LoadSavedModel(folder, {tag}, {}, *graph, library, session);
  }

  Tensor Run(const char* input, const Tensor& value, const char* output) {
    const Node *from = graph->Find(input), *to = graph->Find(output);
    Require(from != nullptr && to != nullptr, "a node is missing");
    return session.Run({{from, 0}}, {&value, 1}, {{to, 0}}, {})[0];
  }

  Tensor Serve(const std::string& sample) {
    if (sample == "saved_by_tf2") {
      const Tensor word = Tensor::String("cat").Reshaped({1});
      return Run("serving_default_words", word, "StatefulPartitionedCall");
    }
    const Tensor row(DType::kFloat32, {1, 2});
    row.data<float>()[0] = 1, row.data<float>()[1] = 10;
    return Run("input", row, tag == "flow" ? "map/TensorArrayStack/TensorArrayGatherV3" : "logits");
  }

  const std::string tag;
  const std::shared_ptr<Graph> graph = std::make_shared<Graph>();
  FunctionLibrary library;
  Session session{graph, {.timeout_ms = 1000}};  // Damage can make a loop endless.
};

std::string ErrorOf(FunctionRef<void()> action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_NE(error.code(), Code::kInternal) << error.what();
    return error.what();
  }
  return "";
}

bool Has(const std::string& text, std::string_view part) { return text.find(part) != text.npos; }

TEST(SavedModel, RestoresVariablesAndFillsTablesFromAssets) {
  EXPECT_EQ(Loaded(kSamples + "saved_by_tf2").Serve("saved_by_tf2").ToDouble(), 2);
  EXPECT_EQ(Loaded(kSamples + "saved_by_tf1").Serve("saved_by_tf1").data<float>()[1], 42);
}

TEST(SavedModel, RunsTheBranchesLoopsAndArraysOfTensorFlow1) {
  const Tensor y = Loaded(kSamples + "saved_by_tf1", "flow").Serve("saved_by_tf1");
  EXPECT_EQ(y.shape(), Shape({1, 2}));
  EXPECT_EQ(y.data<float>()[1], 10);
}

TEST(SavedModel, NamesWhatIsMissing) {
  const std::string folder = kSamples + "saved_by_tf1";
  EXPECT_PRED2(Has, ErrorOf([&] { Loaded(folder, "train"); }), "{serve} {flow}");
  EXPECT_PRED2(Has, ErrorOf([&] { Loaded{kSamples}; }), "saved_model.pb");
}

void Write(const std::string& path, std::string_view bytes) {
  MakeDirectoriesFor(path);
  const auto file = FileSystemOf(path).OpenForWriting(path, WriteMode::kReplace);
  file->Write(bytes);
  file->Close();
}

// Under the sanitizer this shows that no file makes the loader, or a run, touch foreign memory.
TEST(SavedModel, SurvivesDamageAndNamesTheFile) {
  const std::string names[] = {"/saved_model.pb", "/variables/variables.index",
                               "/variables/variables.data-00000-of-00001"};
  std::mt19937 random(1);
  for (const std::string sample : {"saved_by_tf1", "saved_by_tf2"}) {
    const std::string folder = testing::TempDir() + sample;
    Write(folder + "/assets/words.txt", "the\ncat\n");
    for (const std::string& name : names)
      Write(folder + name, ReadWholeFile(kSamples + sample + name));
    for (const std::string& name : names) {
      const std::string whole = ReadWholeFile(folder + name);
      int refused = 0;
      for (int round = 0; round < (name == names[0] ? 600 : 60); ++round) {
        std::string bytes = whole;
        const size_t at = random() % bytes.size();
        if (round % 8 == 0) {
          bytes.resize(at);
        } else {
          bytes[at] ^= static_cast<char>(round % 2 == 0 ? 1 << random() % 8 : random());
        }
        Write(folder + name, bytes);
        const std::string error = ErrorOf([&] {
          Loaded loaded(folder, sample == "saved_by_tf1" && round % 4 > 0 ? "flow" : "serve");
          ErrorOf([&] { loaded.Serve(sample); });
        });
        refused += !error.empty();
        EXPECT_TRUE(error.empty() || Has(error, folder + name)) << error;
      }
      EXPECT_GT(refused, 0) << name;
      Write(folder + name, whole);
    }
  }
}

}  // namespace
}  // namespace tf
