// Ops on whole files. They are ordered, so a function reads what it has just written.

#include <algorithm>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/platform/file_system.h"

namespace tf {
namespace {

void ScalarsShape(ShapeContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) c.InputOfRank(i, 0);
  if (c.num_outputs() > 0) c.set_output(0, Shape());
}

void Write(KernelContext& c) {
  const std::string path(c.input(0).string());
  MakeDirectoriesFor(path);
  const auto file = FileSystemOf(path).OpenForWriting(path, WriteMode::kReplace);
  file->Write(c.input(1).string());
  file->Close();
}

void Match(KernelContext& c) {
  std::vector<std::string> paths;
  for (int64_t i = 0; i < c.input(0).size(); ++i) {
    const std::string pattern(c.input(0).string(i));
    for (std::string& path : FileSystemOf(pattern).Match(pattern)) paths.push_back(std::move(path));
  }
  std::ranges::sort(paths);
  const Tensor& out = c.Allocate(0, {std::ssize(paths)});
  for (int64_t i = 0; i < out.size(); ++i) out.SetString(i, std::move(paths[i]));
}

TF_REGISTER_OP(ReadFile, .inputs = "filename: string", .outputs = "contents: string",
               .shape = ScalarsShape, .effect = Effect::kOrdered, .slow = true,
               .doc = "Returns the bytes of a file.");
TF_REGISTER_KERNEL(ReadFile, kCpu, [](KernelContext& c) {
  c.set_output(0, Tensor::String(ReadWholeFile(std::string(c.input(0).string()))));
});

TF_REGISTER_OP(WriteFile, .inputs = "filename: string; contents: string", .shape = ScalarsShape,
               .effect = Effect::kOrdered, .slow = true,
               .doc = "Writes a file, and makes the directories above it.");
TF_REGISTER_KERNEL(WriteFile, kCpu, Write);

TF_REGISTER_OP(
    MatchingFiles, .inputs = "pattern: string", .outputs = "filenames: string",
    .shape =
        [](ShapeContext& c) {
          Require(c.input(0).rank() <= 1, "the patterns must be a scalar or a vector");
          c.set_output(0, Shape::OfRank(1));
        },
    .effect = Effect::kOrdered, .slow = true,
    .doc = "Returns the paths that fit the patterns, sorted.");
TF_REGISTER_KERNEL(MatchingFiles, kCpu, Match);

}  // namespace
}  // namespace tf
