// Non-max suppression.

#include <algorithm>
#include <cmath>
#include <queue>

#include "tensorflow/core/framework/kernel.h"

namespace tf {
namespace {

// The area that two boxes share, over the area that they cover. Corners come in any order.
float Overlap(const float* a, const float* b) {
  float shared = 1, area_a = 1, area_b = 1;
  for (int axis = 0; axis < 2; ++axis) {
    const auto [low_a, high_a] = std::minmax(a[axis], a[axis + 2]);
    const auto [low_b, high_b] = std::minmax(b[axis], b[axis + 2]);
    area_a *= high_a - low_a;
    area_b *= high_b - low_b;
    shared *= std::max(std::min(high_a, high_b) - std::max(low_a, low_b), 0.0f);
  }
  return area_a <= 0 || area_b <= 0 ? 0 : shared / (area_a + area_b - shared);
}

struct Candidate {
  // Of equal scores, the first is the best.
  bool operator<(const Candidate& other) const {
    return score != other.score ? score < other.score : index > other.index;
  }

  float score;
  int64_t index;
  const float* box;
  size_t compared = 0;  // With so many of the chosen boxes.
  int64_t label = 0;
};

struct Limits {
  Limits(const KernelContext& c, int first_threshold)
      : count(c.input(2).ToInt()), overlap(c.input(first_threshold).ToDouble()) {
    if (first_threshold + 1 < c.num_inputs()) score = c.input(first_threshold + 1).ToDouble();
    if (first_threshold + 2 < c.num_inputs()) sigma = c.input(first_threshold + 2).ToDouble();
    Require(count >= 0, "the number of boxes to choose must not be negative");
    Require(overlap >= 0 && overlap <= 1, "iou_threshold must be in [0, 1]");
    Require(sigma >= 0, "soft_nms_sigma must not be negative");
  }

  int64_t count;
  float overlap, score = std::numeric_limits<float>::lowest(), sigma = 0;
};

// Box i is at boxes[i * box_step], and its score likewise.
std::vector<Candidate> Choose(const float* boxes, int64_t box_step, const float* scores,
                              int64_t score_step, int64_t count, const Limits& limits) {
  std::priority_queue<Candidate> queue;
  for (int64_t i = 0; i < count; ++i) {
    if (scores[i * score_step] > limits.score)
      queue.push({scores[i * score_step], i, boxes + i * box_step});
  }
  std::vector<Candidate> chosen;
  while (!queue.empty() && std::ssize(chosen) < limits.count) {
    Candidate next = queue.top();
    queue.pop();
    const float before = next.score;
    bool is_dropped = false;
    for (size_t i = chosen.size(); i > next.compared && !is_dropped; --i) {
      const float overlap = Overlap(next.box, chosen[i - 1].box);
      if (limits.sigma > 0) next.score *= std::exp(-0.5f / limits.sigma * overlap * overlap);
      is_dropped = limits.sigma > 0 ? !(next.score > limits.score) : overlap > limits.overlap;
    }
    next.compared = chosen.size();
    if (!is_dropped) next.score == before ? chosen.push_back(next) : queue.push(next);
  }
  return chosen;
}

void Suppress(KernelContext& c) {
  const Limits limits(c, 3);
  std::vector<Candidate> chosen =
      Choose(c.input(0).data<float>(), 4, c.input(1).data<float>(), 1, c.input(1).size(), limits);
  int64_t size = std::ssize(chosen);
  if (c.num_outputs() > 1) {
    *c.Allocate(c.num_outputs() - 1).data<int32_t>() = static_cast<int32_t>(size);
    if (c.attr("pad_to_max_output_size").AsBool()) size = limits.count;
  }
  int32_t* indices = c.Allocate(0, {size}).data<int32_t>();
  float* scores = c.num_outputs() == 3 ? c.Allocate(1, {size}).data<float>() : nullptr;
  for (int64_t i = 0; i < size; ++i) {
    const Candidate box = i < std::ssize(chosen) ? chosen[i] : Candidate{};
    indices[i] = static_cast<int32_t>(box.index);
    if (scores != nullptr) scores[i] = box.score;
  }
}

void SuppressAll(KernelContext& c) {
  const Limits limits(c, 4);
  const Shape& shape = c.input(1).shape();
  const int64_t images = shape[0], count = shape[1], classes = shape[2];
  const int64_t kinds = c.input(0).shape()[2];
  int64_t size = c.input(3).ToInt();
  Require(limits.count > 0 && size > 0, "the numbers of boxes to choose must be positive");
  if (c.attr("pad_per_class").AsBool())
    size = std::min(size, limits.count * std::min(classes, size));
  const bool clips = c.attr("clip_boxes").AsBool();
  float* out_boxes = c.Allocate(0, {images, size, 4}).data<float>();
  float* out_scores = c.Allocate(1, {images, size}).data<float>();
  float* out_labels = c.Allocate(2, {images, size}).data<float>();
  int32_t* out_counts = c.Allocate(3).data<int32_t>();
  for (int64_t image = 0; image < images; ++image) {
    std::vector<Candidate> all;
    for (int64_t label = 0; label < classes && count > 0; ++label) {
      const float* boxes = c.input(0).data<float>() + 4 * (image * count * kinds + label % kinds);
      const float* scores = c.input(1).data<float>() + image * count * classes + label;
      for (const Candidate& box : Choose(boxes, 4 * kinds, scores, classes, count, limits))
        all.emplace_back(box).label = label;
    }
    std::ranges::stable_sort(all, std::greater(), &Candidate::score);
    out_counts[image] = static_cast<int32_t>(std::min<int64_t>(size, std::ssize(all)));
    for (int64_t i = 0; i < size; ++i) {
      constexpr float kNoBox[4] = {};
      const Candidate box = i < std::ssize(all) ? all[i] : Candidate{.box = kNoBox};
      for (int j = 0; j < 4; ++j)
        *out_boxes++ = clips ? std::clamp(box.box[j], 0.0f, 1.0f) : box.box[j];
      *out_scores++ = box.score;
      *out_labels++ = static_cast<float>(box.label);
    }
  }
}

TF_REGISTER_KERNEL(NonMaxSuppressionV2, kCpu, Suppress);
TF_REGISTER_KERNEL(NonMaxSuppressionV3, kCpu, Suppress);
TF_REGISTER_KERNEL(NonMaxSuppressionV4, kCpu, Suppress);
TF_REGISTER_KERNEL(NonMaxSuppressionV5, kCpu, Suppress);
TF_REGISTER_KERNEL(CombinedNonMaxSuppression, kCpu, SuppressAll);

}  // namespace
}  // namespace tf
