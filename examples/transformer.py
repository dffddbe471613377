"""Trains a small causal transformer to continue arithmetic sequences, and prints its losses.

It uses only the TensorFlow API, so it also runs on the original `tensorflow-cpu`.
"""

import numpy as np

import tensorflow as tf

VOCABULARY, LENGTH, WIDTH, HEADS, BLOCKS = 16, 12, 32, 4, 2
STEPS = 60
BATCH_SIZE = 32
LEARNING_RATE = 0.5


def weights(rng: np.random.Generator, *shape: int) -> tf.Variable:
    return tf.Variable(rng.normal(0, WIDTH**-0.5, shape), dtype=tf.float32)


def normalize(x: tf.Tensor) -> tf.Tensor:
    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance + 1e-5)


class Block(tf.Module):
    """Attention, and then a perceptron, each around a residual connection."""

    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__()
        self.inward = weights(rng, 3, WIDTH, HEADS, WIDTH // HEADS)
        self.outward = weights(rng, HEADS, WIDTH // HEADS, WIDTH)
        self.up, self.down = weights(rng, WIDTH, 2 * WIDTH), weights(rng, 2 * WIDTH, WIDTH)

    def __call__(self, x: tf.Tensor) -> tf.Tensor:
        query, key, value = tf.unstack(tf.einsum("btw,pwhd->pbhtd", normalize(x), self.inward))
        scores = tf.matmul(query, key, transpose_b=True) * (WIDTH // HEADS) ** -0.5
        places = tf.range(tf.shape(x)[1])
        scores = tf.where(places[:, tf.newaxis] >= places, scores, -1e9)
        x += tf.einsum("bhtd,hdw->btw", tf.nn.softmax(scores) @ value, self.outward)
        return x + tf.nn.gelu(normalize(x) @ self.up) @ self.down


class Transformer(tf.Module):
    """Gives the logits of each next token. Input and output share the embedding."""

    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__()
        self.embedding, self.places = weights(rng, VOCABULARY, WIDTH), weights(rng, LENGTH, WIDTH)
        self.blocks = [Block(rng) for _ in range(BLOCKS)]

    def __call__(self, tokens: tf.Tensor) -> tf.Tensor:
        x = tf.nn.embedding_lookup(self.embedding, tokens) + self.places[: tf.shape(tokens)[1]]
        for block in self.blocks:
            x = block(x)
        return tf.matmul(normalize(x), self.embedding, transpose_b=True)


def main() -> None:
    rng = np.random.default_rng(0)
    model = Transformer(rng)

    @tf.function(input_signature=[tf.TensorSpec([None, None], tf.int64)])
    def train_step(tokens: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            logits = model(tokens[:, :-1])
            loss = tf.reduce_mean(
                tf.nn.sparse_softmax_cross_entropy_with_logits(tokens[:, 1:], logits)
            )
        variables = model.trainable_variables
        gradients, _ = tf.clip_by_global_norm(tape.gradient(loss, variables), 0.5)
        for variable, gradient in zip(variables, gradients, strict=True):
            variable.assign_sub(LEARNING_RATE * tf.convert_to_tensor(gradient))
        return loss

    for step in range(STEPS):
        starts, strides = (
            rng.integers(0, VOCABULARY, (BATCH_SIZE, 1)),
            rng.integers(1, 3, (BATCH_SIZE, 1)),
        )
        loss = train_step((starts + strides * np.arange(LENGTH)) % VOCABULARY)
        print(f"step {step:2}: loss {float(loss):.6f}")


if __name__ == "__main__":
    main()
