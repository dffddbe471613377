// Gradients of the reductions over segments.

#include "tensorflow/core/gradients/helpers.h"
#include "tensorflow/core/gradients/product_of_others.h"

namespace tf {
namespace {

// Moves values between the rows of an op's data and the rows of its output.
class Segments {
 public:
  explicit Segments(GradientContext& c)
      : c_(c), ids_(Emit("Cast", {c.input(1)}, {{"DstT", DType::kInt64}})) {}

  // For each row of the data, its segment's row of `values`. A dropped row gets zeros.
  Expr Spread(const Expr& values) const {
    if (is_sorted()) return Take(values, ids_);
    const Expr zeros = Emit("UnsortedSegmentSum",
                            {values, BroadcastLike(ids_.Scalar(-1), Rows()), ids_.Scalar(1)});
    const Expr padded = Emit("ConcatV2", {zeros, values, ids_.Scalar(0)});
    return Take(padded, Emit("Maximum", {ids_, ids_.Scalar(-1)}) + ids_.Scalar(1));
  }

  // `name` is "Sum" or "Prod".
  Expr Collect(const std::string& name, const Expr& rows) const {
    if (is_sorted()) return Emit("Segment" + name, {rows, ids_});
    return Emit("UnsortedSegment" + name, {rows, ids_, c_.input(2)});
  }

 private:
  bool is_sorted() const { return c_.num_inputs() == 2; }
  Expr Take(const Expr& values, const Expr& ids) const {
    return Emit("GatherV2", {values, ids, ids_.Scalar(0)});
  }
  Expr Rows() const {
    return Emit("Range", {ids_.Scalar(0), CastLike(c_.input(2), ids_), ids_.Scalar(1)});
  }

  GradientContext& c_;
  Expr ids_;
};

void SumGrad(GradientContext& c) { c.Set(0, Segments(c).Spread(c.grad())); }

// Divides each segment's gradient among its rows, in proportion to `weights`, which are 0 or 1.
void Share(GradientContext& c, const Segments& segments, const Expr& weights) {
  c.Set(0,
        weights * segments.Spread(Emit("DivNoNan", {c.grad(), segments.Collect("Sum", weights)})));
}

void MeanGrad(GradientContext& c) { Share(c, Segments(c), Emit("OnesLike", {c.input()})); }

void ExtremeGrad(GradientContext& c) {
  const Segments segments(c);
  Share(c, segments, CastLike(Emit("Equal", {c.input(), segments.Spread(c.output())}), c.input()));
}

void ProdGrad(GradientContext& c) {
  const Segments segments(c);
  const auto sum = [&](const Expr& v) { return segments.Spread(segments.Collect("Sum", v)); };
  const auto product = [&](const Expr& v) { return segments.Spread(segments.Collect("Prod", v)); };
  c.Set(0, ProductOfOthers(c.input(), sum, product) * segments.Spread(c.grad()));
}

TF_REGISTER_GRADIENT(SegmentSum, SumGrad);
TF_REGISTER_GRADIENT(SegmentMean, MeanGrad);
TF_REGISTER_GRADIENT(SegmentProd, ProdGrad);
TF_REGISTER_GRADIENT(SegmentMax, ExtremeGrad);
TF_REGISTER_GRADIENT(SegmentMin, ExtremeGrad);
TF_REGISTER_GRADIENT(UnsortedSegmentSum, SumGrad);
TF_REGISTER_GRADIENT(UnsortedSegmentProd, ProdGrad);
TF_REGISTER_GRADIENT(UnsortedSegmentMax, ExtremeGrad);
TF_REGISTER_GRADIENT(UnsortedSegmentMin, ExtremeGrad);

}  // namespace
}  // namespace tf
