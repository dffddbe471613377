"""How a dataset is read from the service."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tensorflow.python.rpc.tls import TLS


@dataclasses.dataclass(frozen=True)
class Reading:
    """The checked arguments of `distribute` or `from_dataset_id`."""

    address: str
    tls: TLS | None
    is_split: bool
    job_name: str
    consumer_index: int
    num_consumers: int  # 0 unless reads are round-robin.
    most_outstanding: int | None
