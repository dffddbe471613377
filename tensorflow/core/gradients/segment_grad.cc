// Gradients of the reductions over segments.

#include "tensorflow/core/gradients/helpers.h"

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

void MeanGrad(GradientContext& c) {
  const Segments segments(c);
  const Expr counts = segments.Collect("Sum", Emit("OnesLike", {c.input()}));
  c.Set(0, segments.Spread(Emit("DivNoNan", {c.grad(), counts})));
}

// Ties share the gradient equally.
void ExtremeGrad(GradientContext& c) {
  const Segments segments(c);
  const Expr x = c.input(), is_chosen = Emit("Equal", {x, segments.Spread(c.output())});
  const Expr share = Emit("DivNoNan", {c.grad(), segments.Collect("Sum", CastLike(is_chosen, x))});
  c.Set(0, Select(is_chosen, segments.Spread(share), x.Scalar(0)));
}

// The product is divided by each factor. A factor of 0 gets the product of the others, and with
// two of them in a segment nothing flows.
void ProdGrad(GradientContext& c) {
  const Segments segments(c);
  const Expr x = c.input(), zero = x.Scalar(0), one = x.Scalar(1);
  const Expr is_zero = Emit("Equal", {x, zero}), nonzero = Select(is_zero, one, x);
  const Expr slope = Select(is_zero, segments.Spread(segments.Collect("Prod", nonzero)),
                            segments.Spread(c.output()) / nonzero);
  const Expr zeros = segments.Collect("Sum", CastLike(is_zero, x));
  c.Set(0, slope * segments.Spread(Select(Emit("Greater", {zeros, one}), zero, c.grad())));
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
