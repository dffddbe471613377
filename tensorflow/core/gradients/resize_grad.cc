// Gradients of the ops that resample or adjust images.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

Attrs Alignment(GradientContext& c) {
  return {{"align_corners", c.attr("align_corners")},
          {"half_pixel_centers", c.attr("half_pixel_centers")}};
}

// The gradient ops compute in float32, and not all of them take the 16-bit types.
Expr Original(GradientContext& c) { return CastLike(c.input(), c.grad()); }

void SetImages(GradientContext& c, const Expr& gradient) {
  c.Set(0, CastLike(gradient, c.input()));
}

void Interpolated(GradientContext& c, const char* op) {
  if (IsFloating(c.input().dtype())) SetImages(c, Emit(op, {c.grad(), Original(c)}, Alignment(c)));
}

TF_REGISTER_GRADIENT(ResizeBilinear,
                     [](GradientContext& c) { Interpolated(c, "ResizeBilinearGrad"); });
TF_REGISTER_GRADIENT(ResizeBicubic,
                     [](GradientContext& c) { Interpolated(c, "ResizeBicubicGrad"); });

TF_REGISTER_GRADIENT(ResizeNearestNeighbor, [](GradientContext& c) {
  const Expr images = c.input();
  if (!IsFloating(images.dtype())) return;
  const Expr size =
      Emit("Slice", {ShapeOf(images, DType::kInt32), images.Indices({1}), images.Indices({2})});
  c.Set(0, Emit("ResizeNearestNeighborGrad", {c.grad(), size}, Alignment(c)));
});

TF_REGISTER_GRADIENT(ScaleAndTranslate, [](GradientContext& c) {
  if (!IsFloating(c.input().dtype())) return;
  SetImages(c, Emit("ScaleAndTranslateGrad", {c.grad(), Original(c), c.input(2), c.input(3)},
                    {{"kernel_type", c.attr("kernel_type")}, {"antialias", c.attr("antialias")}}));
});

// As in TensorFlow, the boxes get the gradient of the bilinear method in either case.
TF_REGISTER_GRADIENT(CropAndResize, [](GradientContext& c) {
  const Expr images = c.input(0), boxes = c.input(1), owners = c.input(2);
  if (c.needs(0) && IsFloating(images.dtype())) {
    c.Set(0,
          Emit("CropAndResizeGradImage", {c.grad(), boxes, owners, ShapeOf(images, DType::kInt32)},
               {{"T", images.dtype()}, {"method", c.attr("method")}}));
  }
  if (c.needs(1)) c.Set(1, Emit("CropAndResizeGradBoxes", {c.grad(), images, boxes, owners}));
});

// The op is linear in the images and its own transpose. A factor of 0 leaves the means.
TF_REGISTER_GRADIENT(AdjustContrastv2, [](GradientContext& c) {
  const Expr images = c.input(0), factor = c.input(1);
  const Expr mean = Emit("AdjustContrastv2", {c.grad(), factor.Scalar(0)});
  const Expr share = CastLike(factor, images);
  c.Set(0, c.grad() * share + (share.Scalar(1) - share) * mean);
  if (!c.needs(1)) return;
  const Expr distances = images - Emit("AdjustContrastv2", {images, factor.Scalar(0)});
  c.Set(1, Unbroadcast(CastLike(c.grad() * distances, factor), factor));
});

TF_REGISTER_GRADIENT(NonMaxSuppressionV5, NoGradient);
TF_REGISTER_GRADIENT(CombinedNonMaxSuppression, NoGradient);

}  // namespace
}  // namespace tf
