#include "tensorflow/core/runtime/executor.h"

#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf {
namespace {

// Ends only when two of these nodes run at the same time.
std::atomic<int> met{0};
TF_REGISTER_OP(TestMeet, .inputs = "x: float32", .shape = [](ShapeContext&) {}, .doc = "Waits.");
TF_REGISTER_KERNEL(TestMeet, kCpu, [](KernelContext&) {
  for (++met; met % 2 != 0;) std::this_thread::yield();
});

// Gives a new tensor, and notes the most that have been alive at once.
struct CountedBuffer : Buffer {
  static inline int alive = 0, most = 0;
  CountedBuffer() { most = std::max(most, ++alive); }
  ~CountedBuffer() override { --alive; }
};
TF_REGISTER_OP(
    TestCount, .inputs = "x: float32", .outputs = "y: float32", .shape = [](ShapeContext&) {},
    .doc = "Counts.");
TF_REGISTER_KERNEL(TestCount, kCpu, [](KernelContext& c) {
  c.set_output(0, Tensor(DType::kFloat32, {0}, std::make_shared<CountedBuffer>()));
});

// Ends only when its run does.
TF_REGISTER_OP(TestWait, .shape = [](ShapeContext&) {}, .slow = true, .doc = "Waits.");
TF_REGISTER_KERNEL(TestWait, kCpu, [](KernelContext& c) {
  for (;; std::this_thread::yield()) CheckInterrupt(c.site());
});

class ExecutorTest : public testing::Test {
 protected:
  Edge Add(const char* op, std::vector<Edge> inputs, const Attrs& attrs = {}) {
    return {&graph_.AddNode(graph_.UnusedName(op), FindOp(op), std::move(inputs), attrs), 0};
  }
  Edge Constant(const Tensor& value) {
    return Add("Const", {}, {{"dtype", value.dtype()}, {"value", value}});
  }
  Edge Filled(DType dtype, double value) {
    return Add("Fill", {Constant(Tensor::FromInts(DType::kInt32, {100000})),
                        Constant(Tensor::Scalar(dtype, value))});
  }
  std::string ErrorOf(const Executor& executor) {
    try {
      executor.Run({});
    } catch (const Error& error) {
      return error.what();
    }
    return "no error";
  }

  Graph graph_;
};

TEST_F(ExecutorTest, RunsIndependentHeavyNodesSideBySide) {
  const Edge x = Filled(DType::kFloat32, 0);
  Executor(graph_, {}, {}, {Add("TestMeet", {x}).node, Add("TestMeet", {x}).node}).Run({});
  EXPECT_EQ(met, 2);
}

TEST_F(ExecutorTest, FreesEachValueAfterItsLastUseAndHasNoDepthLimit) {
  Edge x = Constant(Tensor::Scalar(DType::kFloat32, 0));
  for (int i = 0; i < 20000; ++i) x = Add("TestCount", {x});
  Executor(graph_, {}, {x}, {}).Run({});
  EXPECT_EQ(CountedBuffer::most, 2);
  EXPECT_EQ(CountedBuffer::alive, 0);
}

TEST_F(ExecutorTest, OverwritesOnlyWhatNothingElseNeeds) {
  const Edge x = Add("Placeholder", {}, {{"dtype", DType::kInt32}});
  const Edge minus = Add("Neg", {x}), result = Add("Square", {minus});
  const auto run = [&](std::vector<Edge> fetches, Tensor feed) {
    std::vector<Tensor> feeds;
    feeds.push_back(std::move(feed));
    return Executor(graph_, {x}, fetches, {}).Run(std::move(feeds), KernelSite());
  };
  Tensor three = Tensor::Scalar(DType::kInt32, 3);
  EXPECT_EQ(run({result, minus}, three)[1].ToInt(), -3);
  EXPECT_EQ(three.ToInt(), 3);
  const char* memory = three.data();
  const Tensor nine = run({result}, std::move(three))[0];
  EXPECT_EQ(nine.ToInt(), 9);
  EXPECT_TRUE(nine.data() == memory);
}

TEST_F(ExecutorTest, AFailureEndsTheNodesThatAreStillRunning) {
  const Node* wait = Add("TestWait", {}).node;
  const Edge unfed = Add("Placeholder", {}, {{"dtype", DType::kInt32}});
  EXPECT_NE(ErrorOf(Executor(graph_, {}, {unfed}, {wait})).find("must feed"), std::string::npos);
}

TEST_F(ExecutorTest, AFeedCutsOffWhatComesBeforeIt) {
  const Edge middle = Add("Neg", {Add("Placeholder", {}, {{"dtype", DType::kInt32}})});
  const Edge result = Add("Square", {middle});
  const Tensor three = Tensor::Scalar(DType::kInt32, 3);
  const auto results = Executor(graph_, {middle}, {result, middle, result}, {}).Run({&three, 1});
  EXPECT_EQ(results[0].ToInts(), Ints{9});
  EXPECT_EQ(results[1].ToInts(), Ints{3});
  EXPECT_EQ(results[2].ToInts(), Ints{9});
  EXPECT_NE(ErrorOf(Executor(graph_, {}, {result}, {})).find("must feed"), std::string::npos);
}

TEST_F(ExecutorTest, ManyThreadsRunAWideGraphThatMayFail) {
  const Edge one = Filled(DType::kInt64, 1);
  Edge sum = one;
  for (int i = 0; i < 16; ++i) sum = Add("Sub", {sum, Add("Neg", {one})});
  const Executor good(graph_, {}, {sum}, {});
  const Executor bad(graph_, {}, {sum, Add("FloorDiv", {one, Add("ZerosLike", {one})})}, {});
  std::jthread threads[3];
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 10; ++i) {
        EXPECT_TRUE(good.Run({})[0].ToInts() == Ints(100000, 17));
        EXPECT_EQ(ErrorOf(bad), "node 'FloorDiv': FloorDiv: Integer division by zero");
      }
    });
  }
}

}  // namespace
}  // namespace tf
