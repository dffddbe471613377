// Ops that resample images of shape [images, rows, columns, channels], or adjust them.

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

Shape CheckPixels(Shape shape) {
  Require(shape[1] != 0 && shape[2] != 0, "images must have rows and columns, but the shape is ",
          shape);
  return shape;
}

Shape Images(ShapeContext& c, int i) { return CheckPixels(c.InputOfRank(i, 4)); }

void CheckPair(ShapeContext& c, int i) {
  Require(c.input(i).CompatibleWith({2}), c.call().op().inputs[i].name,
          " must hold two numbers, for rows and columns, but has shape ", c.input(i));
}

// `count` images with the size that input `i` holds.
Shape WithSize(ShapeContext& c, int64_t count, int i, int64_t channels) {
  CheckPair(c, i);
  const PartialInts size = c.ints(i).value_or(PartialInts(2));
  for (const auto& side : size)
    Require(side.value_or(1) > 0, "the new size must be positive, not ", side.value_or(1));
  return {count, size[0].value_or(kUnknownDim), size[1].value_or(kUnknownDim), channels};
}

void ResizeShape(ShapeContext& c) {
  const Shape images = Images(c, 0);
  c.set_output(0, WithSize(c, images[0], 1, images[3]));
}

void ResizeGradShape(ShapeContext& c) {
  const Shape grads = Images(c, 0);
  c.set_output(0, Merge(Images(c, 1), {grads[0], kUnknownDim, kUnknownDim, grads[3]}));
}

template <ShapeFn shape>
void Aligned(ShapeContext& c) {
  Require(!c.attr("align_corners").AsBool() || !c.attr("half_pixel_centers").AsBool(),
          "align_corners and half_pixel_centers exclude each other");
  shape(c);
}

template <ShapeFn shape>
void Translated(ShapeContext& c) {
  CheckPair(c, 2);
  CheckPair(c, 3);
  shape(c);
}

// The number of boxes, which are input `i`. The indices of their images follow.
int64_t BoxCount(ShapeContext& c, int i, bool may_be_nearest = true) {
  const std::string& method = c.attr("method").AsString();
  Require(method == "bilinear" || (may_be_nearest && method == "nearest"),
          "method must be 'bilinear'", may_be_nearest ? " or 'nearest'" : "", ", not '", method,
          "'");
  const Shape wanted{c.InputOfRank(i + 1, 1)[0], 4};
  Require(c.input(i).CompatibleWith(wanted), "the boxes must have shape ", wanted, ", not ",
          c.input(i));
  return Merge(c.input(i), wanted)[0];
}

void CheckCrops(ShapeContext& c, int64_t count, const Shape& images) {
  const Shape wanted{count, kUnknownDim, kUnknownDim, images[3]};
  Require(Images(c, 0).CompatibleWith(wanted), "grads must have shape ", wanted, ", not ",
          c.input(0));
}

void CropShape(ShapeContext& c) {
  c.set_output(0, WithSize(c, BoxCount(c, 1), 3, Images(c, 0)[3]));
}

void CropGradImageShape(ShapeContext& c) {
  const Shape images = CheckPixels(Merge(c.ValueAsShape(3), Shape::OfRank(4)));
  CheckCrops(c, BoxCount(c, 1), images);
  c.set_output(0, images);
}

void CropGradBoxesShape(ShapeContext& c) {
  const int64_t count = BoxCount(c, 2, /*may_be_nearest=*/false);
  CheckCrops(c, count, Images(c, 1));
  c.set_output(0, {count, 4});
}

void ContrastShape(ShapeContext& c) {
  Require(!c.input(0).has_rank() || c.input(0).rank() >= 3,
          "images need rows, columns and channels, but the shape is ", c.input(0));
  c.InputOfRank(1, 0);
  SameShape(c);
}

#define SAMPLES "T: signed|uint8|uint16|floating; "
#define CROPPED "T: signed|uint8|uint16|float16|float32|float64; "
#define ALIGNMENT "align_corners: bool = false; half_pixel_centers: bool = false"
#define FILTER "kernel_type: string = 'lanczos3'; antialias: bool = true"
#define METHOD "method: string = 'bilinear'"
#define RESIZE .inputs = "images: T; size: int32"
#define RESIZE_GRAD .inputs = "grads: float32; original_image: T", .outputs = "output: T"

TF_REGISTER_OP(ResizeBilinear, RESIZE, .outputs = "resized_images: float32",
               .attrs = SAMPLES ALIGNMENT, .shape = Aligned<ResizeShape>,
               .doc = "Resizes images by interpolating between 2 x 2 pixels.");

TF_REGISTER_OP(ResizeBilinearGrad, RESIZE_GRAD, .attrs = "T: floating; " ALIGNMENT,
               .shape = Aligned<ResizeGradShape>, .doc = "The gradient of ResizeBilinear.");

TF_REGISTER_OP(ResizeBicubic, RESIZE, .outputs = "resized_images: float32",
               .attrs = SAMPLES ALIGNMENT, .shape = Aligned<ResizeShape>,
               .doc = "Resizes images by interpolating between 4 x 4 pixels.");

TF_REGISTER_OP(ResizeBicubicGrad, RESIZE_GRAD, .attrs = "T: float32|float64; " ALIGNMENT,
               .shape = Aligned<ResizeGradShape>, .doc = "The gradient of ResizeBicubic.");

TF_REGISTER_OP(ResizeNearestNeighbor, RESIZE, .outputs = "resized_images: T",
               .attrs = SAMPLES ALIGNMENT, .shape = Aligned<ResizeShape>,
               .doc = "Resizes images by repeating and dropping pixels.");

TF_REGISTER_OP(ResizeNearestNeighborGrad, .inputs = "grads: T; size: int32", .outputs = "output: T",
               .attrs = "T: uint8|int8|int32|floating; " ALIGNMENT, .shape = Aligned<ResizeShape>,
               .doc = "The gradient of ResizeNearestNeighbor, for an input of `size`.");

TF_REGISTER_OP(ResizeArea, RESIZE, .outputs = "resized_images: float32",
               .attrs = SAMPLES "align_corners: bool = false", .shape = ResizeShape,
               .doc = "Resizes images by averaging the area that each new pixel covers.");

TF_REGISTER_OP(ScaleAndTranslate,
               .inputs = "images: T; size: int32; scale: float32; translation: float32",
               .outputs = "resized_images: float32", .attrs = SAMPLES FILTER,
               .shape = Translated<ResizeShape>,
               .doc = "Scales and moves images through a filter, onto zeros of `size`.");

TF_REGISTER_OP(ScaleAndTranslateGrad,
               .inputs = "grads: T; original_image: T; scale: float32; translation: float32",
               .outputs = "output: T", .attrs = "T: float32; " FILTER,
               .shape = Translated<ResizeGradShape>, .doc = "The gradient of ScaleAndTranslate.");

TF_REGISTER_OP(CropAndResize,
               .inputs = "image: T; boxes: float32; box_ind: int32; crop_size: int32",
               .outputs = "crops: float32",
               .attrs = CROPPED METHOD "; extrapolation_value: float = 0", .shape = CropShape,
               .doc = "Samples each box of image `box_ind` on a grid of `crop_size`.");

TF_REGISTER_OP(CropAndResizeGradImage,
               .inputs = "grads: float32; boxes: float32; box_ind: int32; image_size: int32",
               .outputs = "output: T", .attrs = "T: float16|float32|float64; " METHOD,
               .shape = CropGradImageShape, .doc = "The gradient of CropAndResize by its images.");

TF_REGISTER_OP(CropAndResizeGradBoxes,
               .inputs = "grads: float32; image: T; boxes: float32; box_ind: int32",
               .outputs = "output: float32", .attrs = CROPPED METHOD, .shape = CropGradBoxesShape,
               .doc = "The gradient of CropAndResize by its boxes.");

TF_REGISTER_OP(AdjustContrastv2, .inputs = "images: T; contrast_factor: float32",
               .outputs = "output: T", .attrs = "T: float16|float32 = float32",
               .shape = ContrastShape,
               .doc = "Multiplies each sample's distance from the mean of its image's channel.");

void ProjectionShape(ShapeContext& c) {
  const std::string &method = c.attr("interpolation").AsString(),
                    &mode = c.attr("fill_mode").AsString();
  Require(method == "NEAREST" || method == "BILINEAR", "there is no interpolation ", method);
  Require(mode == "CONSTANT" || mode == "NEAREST" || mode == "REFLECT" || mode == "WRAP",
          "there is no fill_mode ", mode);
  const Shape images = c.InputOfRank(0, 4), transforms = Merge(c.input(1), {kUnknownDim, 8});
  Require(transforms[0] == 1 || transforms.CompatibleWith({images[0], 8}),
          "there must be one transform, or one for each image");
  const Shape size = Merge(c.ValueAsShape(2), Shape::OfRank(2));
  Require(size[0] != 0 && size[1] != 0, "the output's sizes must be positive");
  c.InputOfRank(3, 0);
  c.set_output(0, {images[0], size[0], size[1], images[3]});
}

TF_REGISTER_OP(
    ImageProjectiveTransformV3,
    .inputs = "images: dtype; transforms: float32; output_shape: int32; fill_value: float32",
    .outputs = "transformed_images: dtype",
    .attrs = "dtype: uint8|index|floating; interpolation: string; fill_mode: string = 'CONSTANT'",
    .shape = ProjectionShape, .doc = "Resamples images under projective transforms.");

}  // namespace
}  // namespace tf
