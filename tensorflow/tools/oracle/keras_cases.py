"""The expressions that keras_parts.py evaluates, with its functions and arrays."""


def _each(template: str, names: str) -> list[str]:
    return [template.format(name) for name in names.split()]


def _lines(template: str, lines: str) -> list[str]:
    return [template.format(line) for line in lines.strip().splitlines()]


_OPS = [
    *_each(
        "ops.{}(x)",
        """abs all amax amin any arccos arcsin arcsinh arctan argmax argmin argsort average cbrt
        ceil celu copy corrcoef cos cosh count_nonzero cumprod cumsum deg2rad diag diagflat diagonal
        diff elu erf erfinv exp exp2 expm1 flip floor gelu hard_shrink hard_sigmoid hard_silu
        hard_tanh isfinite isinf isnan leaky_relu log log10 log1p log2 log_sigmoid log_softmax
        logical_not logsumexp max mean median min nan_to_num negative nonzero norm normalize
        ones_like prod ravel reciprocal relu relu6 rms_normalization rot90 round rsqrt selu sigmoid
        sign signbit silu sin sinh size soft_shrink softmax softplus softsign sort sparse_plus
        sparsemax sqrt square squareplus std sum tan tanh tanh_shrink trace transpose tril triu trunc
        var zeros_like layer_normalization unique""",
    ),
    *_each(
        "ops.{}(x, y)",
        """add append arctan2 cross divide divide_no_nan equal floor_divide greater heaviside hypot
        inner isclose isin kron less_equal logaddexp logical_and logical_xor maximum minimum mod
        multiply not_equal outer power subtract tensordot true_divide vdot nextafter""",
    ),
    *_each("ops.{}(square)", "cholesky det inv logdet slogdet qr lu_factor eig"),
    *_each("ops.{}([x, y])", "concatenate hstack stack vstack"),
    *_each("ops.{}(labels, labels + 1)", "bitwise_and bitwise_xor left_shift gcd lcm mod"),
    *_lines(
        "ops.{}",
        """
arange(1, 7, 2)
argpartition(x, 1)
associative_scan(ops.add, x)
bincount(labels, minlength=4)
bincount(words)
broadcast_to(x[0], (2, 3))
clip(x, -1, 1)
cond(x[0, 0] > 0, lambda: x, lambda: y)
convert_to_numpy(ops.cast(x, "bfloat16"))
correlate(x[0], y[0], "full")
digitize(x, np.array([-1.0, 0.0, 1.0]))
dot(x, y.T)
dot_product_attention(images, images, images, is_causal=True)
einsum("ab,cb->ac", x, y)
extract_sequences(x.T, 2, 1)
eye(3, 4, k=1)
fori_loop(0, 3, lambda i, total: total + x, y)
full((2, 2), 3.0)
histogram(x[0], 3)
image.extract_patches(images, 2)
image.gaussian_blur(images)
image.resize(images, (4, 3))
image.rgb_to_hsv(images)
in_top_k(labels, x, 2)
linspace(0, 1, 4)
map(ops.sum, x)
meshgrid(x[0], y[0])
moments(x, [0])
moveaxis(series, 0, -1)
multi_hot(words, 5)
one_hot(labels, 3)
pad(x, [[1, 0], [1, 2]], "reflect")
quantile(x, [0.2, 0.7], axis=0)
repeat(x, 2, axis=1)
roll(x, 1)
scan(lambda total, row: (total + row, total), x[0], y)
scatter([[0], [2]], x[0, :2], (4,))
scatter_update(x, [[0, 1]], [5.0])
searchsorted(np.sort(x[0]), y[0])
segment_sum(x, labels, 3)
select([x > 1, x > 0], [x, y])
slice(x, [1, 1], [2, 2])
slice_update(x, [1, 1], y[:2, :2])
slice_update(x, [3, -1], y[:2, :2])
solve(square, x.T)
split(x, [1, 3])
svd(x, compute_uv=False)
switch(1, [ops.sin, ops.cos], x)
take(x, labels - 1, axis=0)
take_along_axis(x, labels[:, None], axis=1)
tile(x, [2, 1])
top_k(x, 2)
tri(3, 4)
unravel_index(labels, (2, 2))
unstack(x)
vectorized_map(lambda pair: pair[0] * ops.sum(pair[1]), (x, y))
where(x > 0, x, y)
while_loop(lambda i, v: i < 3, lambda i, v: (i + 1, v * 2), (0, x))
add(tf.sparse.from_dense(hot), x)
ctc_loss(words, series, [2, 2], [6, 6])
""",
    ),
    *_each("keras.random.{}((2, 3), seed=1)", "normal uniform truncated_normal"),
    *_lines(
        "keras.random.{}",
        """
categorical(x, 3, seed=1)
dropout(x, 0.5, (None, 1), seed=1)
randint((5,), 0, 9, seed=1)
shuffle(x, seed=1)
gamma((3,), 2.0, seed=1)
binomial((3,), 5, 0.5, seed=1)
""",
    ),
    *_each(
        "keras.initializers.{}(seed=1)((4, 3))",
        "GlorotNormal GlorotUniform HeNormal LecunUniform Orthogonal RandomNormal",
    ),
]

_LAYERS = _lines(
    "layer(L.{})",
    """
ActivityRegularization(0.1), x
Add(), x, y
AdditiveAttention(), series, series
AlphaDropout(0.3), x
Attention(use_scale=True, dropout=0.2), series, series, use_causal_mask=True
Average(), x, y
AveragePooling1D(2, padding="same"), series
AveragePooling2D(3, 2, "same"), images
AveragePooling3D(2), images[..., None]
BatchNormalization(), images
BatchNormalization(axis=1), series
Bidirectional(L.GRU(3, return_sequences=True, return_state=True), merge_mode="sum"), series
CategoryEncoding(5, "count"), words
CategoryEncoding(5, "multi_hot"), words
CenterCrop(4, 4), images
Concatenate(), x, y
Conv1D(3, 2, strides=2), series
Conv1DTranspose(3, 2, strides=2), series
Conv2D(4, 3, dilation_rate=2, padding="same"), images
Conv2D(6, 3, groups=3), images
Conv2D(4, 2, data_format="channels_first"), images
Conv2DTranspose(2, 3, strides=2, padding="same"), images
Conv3D(2, 2), images[..., None]
ConvLSTM1D(2, 2), images
Cropping2D(1), images
Dense(3, "softmax", lora_rank=2), series
Dense(3, dtype="mixed_float16"), x
DepthwiseConv1D(2, depth_multiplier=2), series
DepthwiseConv2D(2, strides=2), images
Discretization([-1.0, 0.0, 1.0]), x
Dot(1, normalize=True), x, y
EinsumDense("abc,cd->abd", (None, 3), bias_axes="d"), series
Embedding(5, 3), words
Flatten(), images
GaussianDropout(0.3), x
GaussianNoise(0.3), x
GlobalAveragePooling2D(), images
GlobalMaxPooling2D(keepdims=True), images
GroupNormalization(2), series
GroupQueryAttention(2, 4, 2), series, value=keras.ops.ones((2, 6, 4))
GRU(3, reset_after=False, go_backwards=True), series
Hashing(5), words
IntegerLookup(vocabulary=[3, 1]), words
Lambda(lambda v: v[:, 1:] ** 2), x
LayerNormalization(axis=[1, 2]), series
LeakyReLU(), x
LSTM(3, unroll=True, return_state=True), series
Masking(1.0), hot
Maximum(), x, y
MaxPooling1D(2), series
MaxPooling2D(2, data_format="channels_first"), images
Multiply(), x, y
Normalization(mean=1.0, variance=2.0), x
Permute((2, 1)), series
PReLU(), x
RandomBrightness(0.2), images
RandomContrast(0.2), images
RandomCrop(4, 4), images
RandomFlip(), images
RandomRotation(0.2), images
ReLU(2.0, 0.1, 0.5), x
RepeatVector(2), x
Rescaling(2.0, 1.0), images
Reshape((-1, 2)), series
Resizing(4, 5), images
RMSNormalization(), x
RNN([L.LSTMCell(3), L.GRUCell(2)]), series
SeparableConv1D(3, 2), series
SimpleRNN(3, return_sequences=True), series
Softmax(axis=1), series
SpatialDropout2D(0.5), images
SpectralNormalization(L.Dense(2)), x
TimeDistributed(L.Dense(2)), series
UnitNormalization(), x
UpSampling1D(), series
UpSampling2D(), images
UpSampling2D(interpolation="bilinear"), images
ZeroPadding2D(), images
""",
)

_TRAINING = [
    *_each(
        "L.{}(images, training=True)",
        "RandomRotation(0.2) RandomTranslation(0.2,0.2) RandomZoom(0.2)",
    ),
    *_each(
        "keras.losses.{}()(hot, p)",
        """BinaryCrossentropy BinaryFocalCrossentropy CategoricalCrossentropy
        CategoricalFocalCrossentropy CategoricalHinge CosineSimilarity Dice Hinge Huber KLDivergence
        LogCosh MeanAbsoluteError MeanAbsolutePercentageError MeanSquaredError
        MeanSquaredLogarithmicError Poisson SquaredHinge Tversky""",
    ),
    "keras.losses.SparseCategoricalCrossentropy(True, ignore_class=2)(labels, x, p[:, 0])",
    # The loss finds the logits on the tensor. Without them it would be clipped at 16.
    "keras.losses.categorical_crossentropy(hot, keras.activations.softmax(x * 100))",
    "keras.losses.binary_crossentropy(hot, keras.activations.sigmoid(x * 100))",
    *_each(
        "measure(keras.metrics.{}, hot, p)",
        """AUC() AUC(curve='PR',multi_label=True) BinaryAccuracy() BinaryIoU() CategoricalAccuracy()
        CosineSimilarity() F1Score() FalsePositives() OneHotMeanIoU(3) PearsonCorrelation()
        Precision(top_k=1) PrecisionAtRecall(0.5) R2Score() Recall([0.2,0.4]) RootMeanSquaredError()
        TopKCategoricalAccuracy(2)""",
    ),
    "measure(keras.metrics.SparseTopKCategoricalAccuracy(2), labels, p)",
    *_each(
        "descend(keras.optimizers.{})",
        """Adadelta(1.0) Adafactor(0.1) Adagrad(0.1) Adam(0.1,amsgrad=True) Adamax(0.1) AdamW(0.1)
        Ftrl(0.1) Lamb(0.1) Lion(0.1) Muon(0.1) Nadam(0.1) RMSprop(0.1,centered=True,momentum=0.5)
        SGD(0.1) SGD(0.1,0.9,nesterov=True) SGD(0.1,clipnorm=0.5) SGD(0.1,clipvalue=0.5)
        SGD(0.1,global_clipnorm=0.5) SGD(0.1,gradient_accumulation_steps=2)
        SGD(0.1,use_ema=True,ema_overwrite_frequency=2) LossScaleOptimizer(keras.optimizers.SGD())
        SGD(keras.optimizers.schedules.CosineDecay(0.1,3,warmup_target=0.2,warmup_steps=2))
        SGD(keras.optimizers.schedules.PiecewiseConstantDecay([1],[0.1,0.2]))""",
    ),
]

_WORKFLOWS = _lines(
    "workflows.{}",
    """
shuffled_and_weighted()
several_inputs_and_outputs()
from_a_generator()
from_a_py_dataset(workers=1)
from_a_py_dataset(workers=2)
from_tensors()
with_a_step_of_its_own()
with_a_loop_of_its_own()
with_mixed_precision()
with_state_between_batches()
with_adapted_preprocessing()
with_augmentation()
with_text()
with_lookups()
with_an_optional_input()
with_callbacks(folder)
through_the_older_format(folder)
through_a_checkpoint(folder)
through_an_export(folder)
through_a_saved_model(folder)
from_a_folder_of_images(folder)
from_a_time_series()
with_a_stock_model()
with_variables_as_tensors()
""",
)

CASES = _OPS + _LAYERS + _TRAINING + _WORKFLOWS

# The cases that fail here, each with what its error must name.
MISSING = {
    "keras.random.binomial((3,), 5, 0.5, seed=1)": "stateless_binomial",
    "keras.random.gamma((3,), 2.0, seed=1)": "stateless_gamma",
    "layer(L.RandomRotation(0.2), images)": "No gradient defined",
    "ops.ctc_loss(words, series, [2, 2], [6, 6])": "ctc_loss",
    "ops.eig(square)": "eig",
    "ops.image.rgb_to_hsv(images)": "rgb_to_hsv",
    "ops.lu_factor(square)": "'lu'",
    "ops.nextafter(x, y)": "nextafter",
    "ops.select([x > 1, x > 0], [x, y])": "numpy",
    "workflows.with_an_optional_input()": "not None",
}
