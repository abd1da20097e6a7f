"""A real worker, but for a model that crashes on one word and hangs on another.

Run as `python -m tests.chaos.fragile_worker QUEUE`, with the server's settings in the environment.
"""

import os
import re
import signal
import sys
import time

from teamlore_core.settings import Settings
from teamlore_engine.backend import open_backend
from teamlore_workers.jobs import worker

DEADLY, SLOW, ENDLESS = "Nightshade", "Tortoise", "Ouroboros"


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
        if any(ENDLESS in text for text in texts):
            re.match("(a+)+b", "a" * 100)  # It holds the interpreter's lock, as native code might.
        return embed(texts)

    embedder.embed_passages = embed_or_die
    worker.BULK = queue  # The bulk queue is the one that runs two jobs at once.
    worker.run_worker(backend, [queue])


if __name__ == "__main__":
    main(sys.argv[1])
