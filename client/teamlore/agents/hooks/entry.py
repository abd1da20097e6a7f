"""The start and the end of a hook's process, which exits with 0 whatever happens."""

import gc
import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


def run_hook(arguments: list[str]) -> "NoReturn":
    try:
        started = time.monotonic()
        gc.disable()  # The process is too short-lived to need it, and imports go faster.
        # Imported here so that it counts against the time limit, and cannot fail the hook.
        from teamlore.agents.hooks.handler import respond

        if output := respond(arguments, started):
            sys.stdout.write(json.dumps(output) + "\n")
            sys.stdout.flush()
    finally:
        # Any other status can block a prompt, and a thread may still be waiting for something.
        os._exit(0)
