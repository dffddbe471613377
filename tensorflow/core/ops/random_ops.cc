// Random numbers. The stateless ops are pure functions of a key and a counter, or of a seed.

#include "tensorflow/core/ops/array_shapes.h"

namespace tf {
namespace {

// Input 0 is the output's shape, and those from `first` on are scalars.
template <int first>
void SampleShape(ShapeContext& c) {
  for (int i = first; i < c.num_inputs(); ++i) c.InputOfRank(i, 0);
  c.set_output(0, c.ValueAsShape(0));
}

template <ShapeFn rest>
void WithKeyAndCounter(ShapeContext& c) {
  Merge(c.input(1), {1});
  const int64_t length = c.InputOfRank(2, 1)[0];
  Require(length == kUnknownDim || length >= 2, "the counter must have 2 numbers, not ", length);
  c.InputOfRank(3, 0);
  rest(c);
}

void CheckSeed(ShapeContext& c, int i) {
  Require(c.input(i).CompatibleWith({2}), "seed must have shape [2], not ", c.input(i));
}

void MultinomialShape(ShapeContext& c) {
  c.InputOfRank(1, 0);
  if (c.num_inputs() > 2) CheckSeed(c, 2);
  const std::optional<int64_t> samples = SingleInt(c, 1);
  Require(samples.value_or(0) >= 0, "num_samples must not be negative");
  c.set_output(0, {c.InputOfRank(0, 2)[0], samples.value_or(kUnknownDim)});
}

void KeyCounterShape(ShapeContext& c) {
  CheckSeed(c, 0);
  c.set_output(0, {1});
  c.set_output(1, {2});
}

void ReadAndSkipShape(ShapeContext& c) {
  for (const int i : {1, 2}) c.InputOfRank(i, 0);
  c.set_output(0, {3});
}

#define STATEFUL(name, ins, outs, more_attrs, shape_fn, text)                                   \
  TF_REGISTER_OP(name, .inputs = ins, .outputs = outs,                                          \
                 .attrs = "seed: int = 0; seed2: int = 0; " more_attrs "; _once: bool = false", \
                 .shape = shape_fn, .effect = Effect::kVaries, .doc = text)

STATEFUL(RandomUniform, "shape: T", "output: dtype", "dtype: floating; T: index", SampleShape<1>,
         "Draws uniformly from [0, 1).");
STATEFUL(RandomUniformInt, "shape: T; minval: Tout; maxval: Tout", "output: Tout",
         "Tout: index; T: index", SampleShape<1>, "Draws integers from [minval, maxval).");
STATEFUL(RandomStandardNormal, "shape: T", "output: dtype", "dtype: floating; T: index",
         SampleShape<1>, "Draws from the standard normal distribution.");
STATEFUL(TruncatedNormal, "shape: T", "output: dtype", "dtype: floating; T: index", SampleShape<1>,
         "Draws from the standard normal distribution, between -2 and 2.");
STATEFUL(RandomShuffle, "value: T", "output: T", "T: plain|string", SameShape,
         "Puts the slices along the first axis in a random order.");
STATEFUL(Multinomial, "logits: T; num_samples: int32", "output: output_dtype",
         "T: floating; output_dtype: index = int64", MultinomialShape,
         "Draws classes for each row of logits.");

#define STATELESS(name, bounds, types, text)                                                       \
  TF_REGISTER_OP(name, .inputs = "shape: Tshape; key: uint64; counter: uint64; alg: int32" bounds, \
                 .outputs = "output: dtype", .attrs = "dtype: " types "; Tshape: index = int32",   \
                 .shape = WithKeyAndCounter<SampleShape<3>>, .doc = text)

STATELESS(StatelessRandomUniformV2, "", "floating = float32", "RandomUniform, without state.");
STATELESS(StatelessRandomUniformIntV2, "; minval: dtype; maxval: dtype", "index|uint32|uint64",
          "RandomUniformInt, without state.");
STATELESS(StatelessRandomUniformFullIntV2, "", "index|uint32|uint64 = uint64",
          "Draws from all integers of a type, without state.");
STATELESS(StatelessRandomNormalV2, "", "floating = float32",
          "RandomStandardNormal, without state.");
STATELESS(StatelessTruncatedNormalV2, "", "floating = float32", "TruncatedNormal, without state.");

TF_REGISTER_OP(StatelessShuffle, .inputs = "value: T; key: uint64; counter: uint64; alg: int32",
               .outputs = "output: T", .attrs = "T: plain|string",
               .shape = WithKeyAndCounter<SameShape>, .doc = "RandomShuffle, without state.");

TF_REGISTER_OP(StatelessMultinomial, .inputs = "logits: T; num_samples: int32; seed: Tseed",
               .outputs = "output: output_dtype",
               .attrs = "T: floating; Tseed: index = int64; output_dtype: index = int64",
               .shape = MultinomialShape, .doc = "Multinomial, without state.");

TF_REGISTER_OP(StatelessRandomGetKeyCounter, .inputs = "seed: Tseed",
               .outputs = "key: uint64; counter: uint64", .attrs = "Tseed: index = int64",
               .shape = KeyCounterShape, .doc = "Scrambles a seed into a key and a counter.");

TF_REGISTER_OP(RngReadAndSkip, .inputs = "resource: resource; alg: int32; delta: uint64",
               .outputs = "value: int64", .shape = ReadAndSkipShape, .effect = Effect::kWrite,
               .doc = "Returns a generator's counter and key, and moves it on by delta numbers.");

}  // namespace
}  // namespace tf
