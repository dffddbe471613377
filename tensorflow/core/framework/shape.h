#ifndef TENSORFLOW_CORE_FRAMEWORK_SHAPE_H_
#define TENSORFLOW_CORE_FRAMEWORK_SHAPE_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace tf {

using Ints = std::vector<int64_t>;
// The elements of an integer tensor, of which a graph may know only some.
using PartialInts = std::vector<std::optional<int64_t>>;

inline constexpr int64_t kUnknownDim = -1;
inline constexpr int kMaxRank = 254;

// The sizes of a tensor's axes. In a graph, some sizes or even the rank may be unknown.
class Shape {
 public:
  Shape() = default;  // A scalar's.
  // These fail on a size below kUnknownDim, a rank above kMaxRank, or 2^63 elements or more.
  Shape(std::initializer_list<int64_t> dims);
  explicit Shape(Ints dims);
  // Out of line, which keeps the code of every user small.
  Shape(const Shape&);
  Shape(Shape&&) noexcept;
  Shape& operator=(const Shape&);
  Shape& operator=(Shape&&) noexcept;
  ~Shape();

  static Shape Unknown();
  // Unknown sizes, and an unknown rank if `rank` is negative.
  static Shape OfRank(int64_t rank);

  bool has_rank() const { return has_rank_; }
  int rank() const { return has_rank_ ? static_cast<int>(dims_.size()) : -1; }
  const Ints& dims() const { return dims_; }
  int64_t operator[](int axis) const { return dims_[axis]; }

  bool fully_defined() const { return num_elements_ >= 0; }
  // kUnknownDim unless the shape is fully defined.
  int64_t num_elements() const { return num_elements_; }
  // The product of the sizes of axes [begin, end), which must be known.
  int64_t Product(int begin, int end) const;

  // Whether some tensor could have both shapes.
  bool CompatibleWith(const Shape& other) const;

  bool operator==(const Shape&) const = default;

 private:
  Ints dims_;
  int64_t num_elements_ = 1;
  bool has_rank_ = true;
};

// All that two descriptions of one shape tell. Fails if they are not compatible.
Shape Merge(const Shape& a, const Shape& b);

// The shape that NumPy's broadcasting gives. Fails if there is none.
Shape Broadcast(const Shape& a, const Shape& b);

// Maps an axis in [-rank, rank) to [0, rank), and fails on any other.
int CanonicalAxis(int64_t axis, int rank);

void AppendTo(std::string& out, const Shape& shape);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_SHAPE_H_
