"""The tf.data service gives what the original's gives, where that is deterministic."""

import json
import os
import subprocess
import sys
from pathlib import Path

from original import run_original

import tensorflow as tf

PROGRAM = """
import inspect, json, os
from concurrent.futures import ThreadPoolExecutor
import tensorflow as tf

service, Dataset = tf.data.experimental.service, tf.data.Dataset
dispatcher = service.DispatchServer()
config = service.WorkerConfig(dispatcher.target.split("://")[1], heartbeat_interval_ms=100)
workers = [service.WorkerServer(config)]
four, offset, results = Dataset.range(4), tf.Variable(3, dtype=tf.int64), {}

def read(dataset, mode="distributed_epoch", **options):
    return dataset.apply(service.distribute(mode, dispatcher.target, **options))

def by_id(name, *spec):
    return service.from_dataset_id("parallel_epochs", dispatcher.target, name, *spec)

def elements(dataset):
    plain = lambda element: [x.tolist() for x in tf.nest.flatten(element)]
    return int(dataset.cardinality()), [plain(x) for x in dataset.take(30).as_numpy_iterator()]

def note(name, compute):
    try:
        results[name] = compute()
    except Exception as error:
        results[name] = type(error).__name__

def steps(name, count):
    options = {"job_name": name, "num_consumers": 3}
    counter = Dataset.counter()
    readers = [iter(read(counter, "parallel_epochs", consumer_index=i, **options)) for i in range(3)]
    with ThreadPoolExecutor(3) as pool:  # There, a step waits until all consumers ask for it.
        return [list(map(int, pool.map(next, readers))) for _ in range(count)]

pipelines = {
    "repeat": four.repeat(2).repeat(2),
    "endless": four.repeat(),
    "take": four.take(2).repeat(2),
    "cache": four.cache().repeat(2),
    "shard": four.shard(2, 1),
    "zip": Dataset.zip(four, Dataset.range(10, 16), four),
    "concatenate": four.concatenate(Dataset.range(10, 13)),
    "enumerate": four.enumerate(7).repeat(2),
    "one": Dataset.from_tensors([1.5, 2]).repeat(3),
    "slices": Dataset.from_tensor_slices({"a": [1, 2, 3], "b": [[4], [5], [6]]}).batch(2),
    "list": tf.data.experimental.from_list([1, 2, 3]),
    "interleave": four.interleave(Dataset.range, 2),
    "variable": four.map(lambda x: x + offset),
    "error": four.map(lambda x: 6 // (x - 1)),
}
cases = [(name, mode) for name in pipelines for mode in ("parallel_epochs", "distributed_epoch")]
with ThreadPoolExecutor(len(cases)) as pool:  # There, each takes a second to end.
    for name, mode in cases:
        dataset = read(pipelines[name], mode)
        pool.submit(note, f"{name} {mode}", lambda dataset=dataset: elements(dataset))

shared = read(four, job_name="shared")
note("passes", lambda: [elements(x) for x in (shared, shared, read(four, job_name="shared"))])
note("round robin", lambda: steps("steps", 10))
for options in (
    {"mode": "other"},
    {"mode": "parallel_epochs", "job_name": "shared"},
    {"mode": "parallel_epochs", "job_name": "ends", "consumer_index": 0, "num_consumers": 1},
    {"consumer_index": 0, "num_consumers": 1},
    {"job_name": ""},
    {"compression": "other"},
    {"compression": "SNAPPY"},
    {"compression": None},
    {"target_workers": "other"},
    {"max_outstanding_requests": 0},
    {"max_outstanding_requests": 1},
):
    note(str(options), lambda: elements(read(four, **options)))

for i, dataset in enumerate((four, four, Dataset.range(9), four.batch(2))):
    register = lambda: service.register_dataset(dispatcher.target, dataset, dataset_id="mine")
    note(f"register {i}", lambda: register().numpy().decode())
for name in ("mine", "other"):
    for spec in ((), (four.element_spec,), (tf.TensorSpec([], tf.int32),)):
        note(f"{name} {[x.dtype.name for x in spec]}", lambda: elements(by_id(name, *spec)))

workers += [service.WorkerServer(config) for _ in range(2)]
for mode in ("parallel_epochs", "distributed_epoch"):
    note(f"three {mode}", lambda: sorted(elements(read(four.repeat(2), mode))[1]))
note("three round robin", lambda: steps("more steps", 12))

note("policies", lambda: {policy.name: policy.value for policy in service.ShardingPolicy})
for kind in (service.DispatcherConfig, service.WorkerConfig):
    note(kind.__name__, lambda: [x for x in inspect.signature(kind).parameters if x not in ("host", "tls")])
print(json.dumps(results), flush=True)
os._exit(0)
"""


def test_the_same_program_gives_the_same_results(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    paths = [str(Path(tf.__file__).parents[1]), *sys.path]
    environ = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    ours = json.loads(subprocess.check_output([sys.executable, program], env=environ))
    assert ours["round robin"][1] == [3, 4, 5]
    assert ours == json.loads(run_original(program))
