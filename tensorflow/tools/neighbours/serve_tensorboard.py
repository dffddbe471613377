"""Logs with TensorBoard's own writer, serves the logs, and prints what the server says of them."""

from __future__ import annotations

import json
import time
import urllib.request
from pathlib import Path
from typing import Any

from tensorboard import default, program
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins import projector
from tensorboard.summary import Writer

LOGS = Path("logs")


def log_an_embedding() -> None:
    (LOGS / "vectors.tsv").write_text("1\t2\n3\t4\n5\t6\n")
    config = projector.ProjectorConfig()
    config.embeddings.add(tensor_name="words", tensor_path="vectors.tsv")
    projector.visualize_embeddings(str(LOGS), config)


def start_server() -> str:
    server = program.TensorBoard(default.get_plugins())
    # The faster loader is a program of its own, which never meets `tensorflow`.
    options = ["--load_fast=false", "--reload_interval=0.2", "--host=127.0.0.1", "--port=0"]
    server.configure(["tensorboard", f"--logdir={LOGS}", *options])
    return str(server.launch())


def ask(url: str) -> Any:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
        return json.load(answer)


def wait_for_losses(server: str, count: int) -> list[Any]:
    for _ in range(600):
        if "loss" in ask(f"{server}data/plugin/scalars/tags").get("run", {}):
            rows = ask(f"{server}data/plugin/scalars/scalars?run=run&tag=loss")
            if len(rows) == count:
                return [[step, value] for _, step, value in rows]
        time.sleep(0.1)
    raise TimeoutError(f"The server never showed {count} losses.")


def main() -> None:
    writer = Writer(str(LOGS / "run"))
    writer.add_scalar("loss", 0.5, 1)
    writer.flush()
    log_an_embedding()
    server = start_server()
    at_first = wait_for_losses(server, 1)
    writer.add_scalar("loss", 0.25, 2)  # The server has read to the end of the file by now.
    writer.close()
    seen = {
        "at first": at_first,
        "later": wait_for_losses(server, 2),
        "embeddings": ask(f"{server}data/plugin/projector/info?run=.")["embeddings"],
        # After the embeddings, as this starts a thread with which that request would race.
        "plugins": sorted(ask(f"{server}data/plugins_listing")),
        "tags": EventAccumulator(str(LOGS / "run")).Reload().Tags()["tensors"],
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
