"""Trains the network of train_digits.py on a cluster: the workers share each batch, and a parameter
server holds the weights. It also runs on the original `tensorflow-cpu`.

    CLUSTER='{"ps": ["localhost:2220"], "worker": ["localhost:2221", "localhost:2222"]}'
    python train_digits_cluster.py "$CLUSTER" --serve ps 0 &
    python train_digits_cluster.py "$CLUSTER" --serve worker 0 &
    python train_digits_cluster.py "$CLUSTER" --serve worker 1 &
    python train_digits_cluster.py "$CLUSTER"
"""

import argparse
import json

import numpy as np
import train_digits

import tensorflow as tf

PARAMETER_SERVER = "/job:ps/task:0"


class SharedNetwork(train_digits.Network):
    def __init__(self, rng: np.random.Generator, workers: int) -> None:
        with tf.device(PARAMETER_SERVER):
            super().__init__(rng)
        self.workers = workers

    @tf.function
    def train_step(self, images: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        results = []
        for task in range(self.workers):
            own_images, own_labels = images[task :: self.workers], labels[task :: self.workers]
            share = len(own_labels) / len(labels)
            with tf.device(f"/job:worker/task:{task}"):
                loss, gradients = self.gradients(own_images, own_labels)
                results.append([share * result for result in (loss, *gradients)])
        with tf.device(PARAMETER_SERVER):
            loss, *gradients = (tf.add_n(list(shares)) for shares in zip(*results, strict=True))
            self.update(gradients)
        return loss


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains on a cluster, or serves as a task of it.")
    parser.add_argument("cluster", type=json.loads, help="the addresses of each job, as JSON")
    parser.add_argument("--serve", nargs=2, metavar=("JOB", "TASK"))
    options = parser.parse_args()
    cluster = tf.train.ClusterSpec(options.cluster)
    if options.serve:
        tf.distribute.Server(cluster, options.serve[0], int(options.serve[1])).join()
    else:
        tf.config.experimental_connect_to_cluster(cluster)
        train_digits.main(lambda rng: SharedNetwork(rng, cluster.num_tasks("worker")))


if __name__ == "__main__":
    main()
