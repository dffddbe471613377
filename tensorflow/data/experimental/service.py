"""Running input pipelines in other processes."""

from tensorflow.python.data.service.api import (
    ShardingPolicy,
    distribute,
    from_dataset_id,
    register_dataset,
)
from tensorflow.python.data.service.servers import (
    DispatcherConfig,
    DispatchServer,
    WorkerConfig,
    WorkerServer,
)

__all__ = [
    "DispatchServer",
    "DispatcherConfig",
    "ShardingPolicy",
    "WorkerConfig",
    "WorkerServer",
    "distribute",
    "from_dataset_id",
    "register_dataset",
]
