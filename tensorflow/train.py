"""Checkpoints, clusters, and the messages of training data."""

from tensorflow.core.example import example_pb2, feature_pb2
from tensorflow.python.checkpoint.checkpoint import Checkpoint
from tensorflow.python.checkpoint.manager import CheckpointManager
from tensorflow.python.checkpoint.reader import list_variables, load_checkpoint, load_variable
from tensorflow.python.checkpoint.state import (
    get_checkpoint_state,
    latest_checkpoint,
)
from tensorflow.python.checkpoint.view import TrackableView
from tensorflow.python.distribute.cluster_spec import ClusterSpec

Example = example_pb2.Example
SequenceExample = example_pb2.SequenceExample
BytesList = feature_pb2.BytesList
Feature = feature_pb2.Feature
FeatureList = feature_pb2.FeatureList
FeatureLists = feature_pb2.FeatureLists
Features = feature_pb2.Features
FloatList = feature_pb2.FloatList
Int64List = feature_pb2.Int64List

__all__ = [
    "BytesList",
    "Checkpoint",
    "CheckpointManager",
    "ClusterSpec",
    "Example",
    "Feature",
    "FeatureList",
    "FeatureLists",
    "Features",
    "FloatList",
    "Int64List",
    "SequenceExample",
    "TrackableView",
    "get_checkpoint_state",
    "latest_checkpoint",
    "list_variables",
    "load_checkpoint",
    "load_variable",
]
