"""A real worker, but for a model that crashes on one word, as native code might.

Run as `python -m tests.chaos.fragile_worker QUEUE`, with the server's settings in the environment.
"""

import os
import signal
import sys
import time

from teamlore_graph.settings import Settings
from teamlore_workers.backend import open_backend
from teamlore_workers.jobs import worker

DEADLY, SLOW = "Nightshade", "Tortoise"


def main(queue):
    backend = open_backend(Settings.from_environment(os.environ))
    embedder = backend.models.current.embedder
    embed = embedder.embed_passages

    def embed_or_die(texts):
        if any(DEADLY in text for text in texts):
            time.sleep(0.5)  # Long enough for a second job to be under way.
            os.kill(os.getpid(), signal.SIGKILL)
        if any(SLOW in text for text in texts):
            time.sleep(1)
        return embed(texts)

    embedder.embed_passages = embed_or_die
    worker.BULK = queue  # The bulk queue is the one that runs two jobs at once.
    worker.run_worker(backend, [queue])


if __name__ == "__main__":
    main(sys.argv[1])
