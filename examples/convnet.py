"""Trains a small convolutional network on scikit-learn's digits, and prints its losses.

It uses only the TensorFlow API, so it also runs on the original `tensorflow-cpu`.
"""

import numpy as np
from sklearn.datasets import load_digits

import tensorflow as tf

STEPS = 60
BATCH_SIZE = 64
LEARNING_RATE = 0.2


class ConvNet(tf.Module):
    """Convolution, batch norm, pooling, a depthwise convolution, and a dense layer."""

    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__()

        def weights(*shape: int) -> tf.Variable:
            return tf.Variable(rng.normal(0, np.prod(shape[:-1]) ** -0.5, shape), dtype=tf.float32)

        self.filters = weights(3, 3, 1, 8)
        self.scale, self.offset = tf.Variable(tf.ones([8])), tf.Variable(tf.zeros([8]))
        self.depthwise, self.pointwise = weights(3, 3, 8, 2), weights(1, 1, 16, 16)
        self.dense, self.bias = weights(64, 10), tf.Variable(tf.zeros([10]))

    def __call__(self, images: tf.Tensor) -> tf.Tensor:
        x = tf.nn.conv2d(images, self.filters, 1, "SAME")
        mean, variance = tf.nn.moments(x, [0, 1, 2])
        x = tf.nn.batch_normalization(x, mean, variance, self.offset, self.scale, 1e-3)
        x = tf.nn.max_pool2d(tf.nn.relu(x), 2, 2, "VALID")
        x = tf.nn.depthwise_conv2d(x, self.depthwise, [1, 1, 1, 1], "SAME")
        x = tf.nn.avg_pool2d(tf.nn.elu(tf.nn.conv2d(x, self.pointwise, 1, "VALID")), 2, 2, "SAME")
        return tf.nn.bias_add(tf.reshape(x, [tf.shape(x)[0], -1]) @ self.dense, self.bias)


def main() -> None:
    rng = np.random.default_rng(0)
    pixels, digits = load_digits(return_X_y=True)
    all_images = (pixels / 16).astype(np.float32).reshape(-1, 8, 8, 1)
    model = ConvNet(rng)

    @tf.function(input_signature=[tf.TensorSpec([None, 8, 8, 1]), tf.TensorSpec([None], tf.int64)])
    def train_step(images: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            losses = tf.nn.softmax_cross_entropy_with_logits(tf.one_hot(labels, 10), model(images))
            loss = tf.reduce_mean(losses)
        variables = model.trainable_variables
        for variable, gradient in zip(variables, tape.gradient(loss, variables), strict=True):
            variable.assign_sub(LEARNING_RATE * gradient)
        return loss

    for step in range(STEPS):
        batch = rng.choice(len(digits), BATCH_SIZE)
        print(f"step {step:2}: loss {float(train_step(all_images[batch], digits[batch])):.6f}")


if __name__ == "__main__":
    main()
