// Ops on the diagonals of matrices. Diagonal k lies k places above the main one.

#include <algorithm>
#include <optional>
#include <utility>

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

struct Band {
  int64_t low, high;
  int64_t count() const { return high - low + 1; }
};

// The diagonals that input `i` names, if they are known.
std::optional<Band> BandOf(ShapeContext& c, int i) {
  const std::string& align = c.attr("align").AsString();
  Require(align == "LEFT_LEFT" || align == "LEFT_RIGHT" || align == "RIGHT_LEFT" ||
              align == "RIGHT_RIGHT",
          "align must be like 'RIGHT_LEFT', not '", align, "'");
  if (c.value(i) == nullptr) return std::nullopt;
  const Ints k = c.value(i)->ToInts();
  Require(c.input(i).rank() <= 1 && (k.size() == 1 || (k.size() == 2 && k[0] <= k[1])),
          "k must be one number, or two in ascending order");
  return Band{k.front(), k.back()};
}

// The shape of a band's packed diagonals.
Shape Packed(const Shape& matrices, std::optional<Band> band) {
  if (!matrices.has_rank()) return matrices;
  Require(matrices.rank() >= 2, "the input needs at least 2 axes, but has shape ", matrices);
  if (!band) return Shape::Unknown();
  Ints dims(matrices.dims().begin(), matrices.dims().end() - 2);
  const int64_t rows = matrices[matrices.rank() - 2], columns = matrices.dims().back();
  if (band->count() > 1) dims.push_back(band->count());
  if (rows == kUnknownDim || columns == kUnknownDim) {
    dims.push_back(kUnknownDim);
  } else {
    for (const int64_t k : {band->low, band->high}) {
      Require(k == 0 || (-rows < k && k < columns), "shape ", matrices, " has no diagonal ", k);
    }
    dims.push_back(std::min(rows + std::min<int64_t>(band->high, 0),
                            columns - std::max<int64_t>(band->low, 0)));
  }
  return Shape(std::move(dims));
}

// A size of -1 is to be inferred.
Shape Unpacked(const Shape& packed, Band band, int64_t rows, int64_t columns) {
  if (!packed.has_rank()) return packed;
  const int axes = band.count() > 1 ? 2 : 1;
  Require(packed.rank() >= axes &&
              (axes == 1 || Shape{band.count()}.CompatibleWith({packed[packed.rank() - 2]})),
          "shape ", packed, " does not hold ", band.count(), " diagonals");
  if (const int64_t length = packed.dims().back(); length != kUnknownDim) {
    const int64_t least_rows = length - std::min<int64_t>(band.high, 0),
                  least_columns = length + std::max<int64_t>(band.low, 0);
    if (rows == -1 && columns == -1) rows = columns = std::max(least_rows, least_columns);
    if (rows == -1) rows = least_rows;
    if (columns == -1) columns = least_columns;
    Require(std::min(rows - least_rows, columns - least_columns) == 0, "diagonals of length ",
            length, " do not fit ", rows, " rows and ", columns, " columns");
  }
  Ints dims(packed.dims().begin(), packed.dims().end() - axes);
  dims.insert(dims.end(), {rows, columns});
  return Shape(std::move(dims));
}

void MatrixDiagShape(ShapeContext& c) {
  for (const int i : {2, 3, 4}) c.InputOfRank(i, 0);
  const std::optional<Band> band = BandOf(c, 1);
  if (!band || c.value(2) == nullptr || c.value(3) == nullptr) return;
  c.set_output(0, Unpacked(c.input(0), *band, c.value(2)->ToInt(), c.value(3)->ToInt()));
}

void DiagPartShape(ShapeContext& c) {
  c.InputOfRank(2, 0);
  c.set_output(0, Packed(c.input(0), BandOf(c, 1)));
}

void SetDiagShape(ShapeContext& c) {
  const Shape wanted = Packed(c.input(0), BandOf(c, 2));
  Require(wanted.CompatibleWith(c.input(1)), "the diagonals must have shape ", wanted, ", not ",
          c.input(1));
  SameShape(c);
}

void BandPartShape(ShapeContext& c) {
  const Shape& x = c.input(0);
  Packed(x, std::nullopt);
  for (const int i : {1, 2}) {
    c.InputOfRank(i, 0);
    const int64_t size = x.has_rank() ? x[x.rank() - 3 + i] : kUnknownDim;
    if (c.value(i) == nullptr || size == kUnknownDim) continue;
    Require(c.value(i)->ToInt() <= size, "shape ", x, " is too small for a band of ",
            c.value(i)->ToInt());
  }
  SameShape(c);
}

TF_REGISTER_OP(
    MatrixDiagV3,
    .inputs = "diagonal: T; k: int32; num_rows: int32; num_cols: int32; padding_value: T",
    .outputs = "output: T", .attrs = "T: plain; align: string = 'RIGHT_LEFT'",
    .shape = MatrixDiagShape, .doc = "Makes matrices with the given diagonals.");

TF_REGISTER_OP(MatrixDiagPartV3, .inputs = "input: T; k: int32; padding_value: T",
               .outputs = "diagonal: T", .attrs = "T: plain; align: string = 'RIGHT_LEFT'",
               .shape = DiagPartShape, .doc = "Returns diagonals of matrices.");

TF_REGISTER_OP(MatrixSetDiagV3, .inputs = "input: T; diagonal: T; k: int32", .outputs = "output: T",
               .attrs = "T: plain; align: string = 'RIGHT_LEFT'", .shape = SetDiagShape,
               .doc = "Replaces diagonals of matrices.");

TF_REGISTER_OP(MatrixBandPart, .inputs = "input: T; num_lower: Tindex; num_upper: Tindex",
               .outputs = "band: T", .attrs = "T: plain; Tindex: index = int64",
               .shape = BandPartShape,
               .doc = "Keeps so many diagonals below and above the main one, or all if negative.");

}  // namespace
}  // namespace tf
