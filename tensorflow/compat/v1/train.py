"""Training in graphs, checkpoints, clusters, and the messages of training data."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.distribute": "Server",
        "tensorflow.io": "write_graph",
        "tensorflow.train": """
            BytesList CheckpointManager ClusterSpec Example Feature FeatureList FeatureLists
            Features FloatList Int64List SequenceExample get_checkpoint_state latest_checkpoint
            list_variables load_checkpoint load_variable
        """,
        "tensorflow.python.distribute.device_setter": "replica_device_setter",
        "tensorflow.python.ops.v1_optimizers": "GradientDescentOptimizer get_or_create_global_step",
        "tensorflow.python.v1.checkpoints": "Checkpoint",
        "tensorflow.python.v1.records": "summary_iterator",
    },
)
