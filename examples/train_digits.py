"""Trains a small network on scikit-learn's 8 x 8 digits, and prints its test accuracy.

It uses only the TensorFlow API, so it also runs on the original `tensorflow-cpu`.
"""

import itertools
from collections.abc import Callable

import numpy as np
from sklearn.datasets import load_digits

import tensorflow as tf

LAYER_SIZES = (64, 128, 10)
EPOCHS = 30
BATCH_SIZE = 64
LEARNING_RATE = 0.1
MOMENTUM = 0.9


class Network:
    """A perceptron with ReLU between its layers, trained by gradient descent with momentum."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.layers = [
            (
                tf.Variable(
                    rng.normal(0, np.sqrt(2 / inputs), (inputs, outputs)), dtype=tf.float32
                ),
                tf.Variable(tf.zeros([outputs])),
            )
            for inputs, outputs in itertools.pairwise(LAYER_SIZES)
        ]
        self.weights = [weight for layer in self.layers for weight in layer]
        self.velocities = [tf.Variable(tf.zeros_like(w), trainable=False) for w in self.weights]

    def logits(self, x: tf.Tensor) -> tf.Tensor:
        for i, (kernel, bias) in enumerate(self.layers):
            x = tf.matmul(tf.nn.relu(x) if i else x, kernel) + bias
        return x

    def gradients(self, images: tf.Tensor, labels: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
        """Returns the mean loss, and its gradient for each weight."""
        with tf.GradientTape() as tape:
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, self.logits(images))
            loss = tf.reduce_mean(losses)
        return loss, tape.gradient(loss, self.weights)

    def update(self, gradients: list[tf.Tensor]) -> None:
        for weight, velocity, gradient in zip(
            self.weights, self.velocities, gradients, strict=True
        ):
            velocity.assign(MOMENTUM * velocity + gradient)
            weight.assign_sub(LEARNING_RATE * velocity)

    @tf.function
    def train_step(self, images: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        loss, gradients = self.gradients(images, labels)
        self.update(gradients)
        return loss


def main(make_network: Callable[[np.random.Generator], Network] = Network) -> None:
    rng = np.random.default_rng(0)
    pixels, labels = load_digits(return_X_y=True)
    images = (pixels / 16).astype(np.float32)
    test, train = np.split(rng.permutation(len(labels)), [len(labels) // 5])

    network = make_network(rng)
    for epoch in range(1, EPOCHS + 1):
        batches = np.array_split(rng.permutation(train), len(train) // BATCH_SIZE)
        losses = [float(network.train_step(images[batch], labels[batch])) for batch in batches]
        if epoch % 5 == 0:
            print(f"epoch {epoch:2}: loss {np.mean(losses):.4f}")

    predictions = tf.argmax(network.logits(tf.constant(images[test])), axis=1)
    accuracy = tf.reduce_mean(tf.cast(tf.equal(predictions, labels[test]), tf.float32))
    print(f"test accuracy: {float(accuracy):.4f}")


if __name__ == "__main__":
    main()
