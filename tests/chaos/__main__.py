"""`make chaos`: starts a server of its own, with the default leases, and does its worst to it."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from teamlore_core.settings import Settings, variable_for
from tests.chaos.run import CLIENTS, run
from tests.harness import Server

_RESUME_SECONDS = 60
_COLUMNS = ("Killed", "Jobs in flight", "Away, s", "Resumed, s", "Caught up, s", "Meanwhile, ms")
_ROW = "{:<20}{:>16}{:>10}{:>13}{:>15}{:>16}"


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--writes", type=int, default=2000, help="saves and imports in all")
    parser.add_argument("--rounds", type=int, default=3, help="how often each part is killed")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    folder = Path(tempfile.mkdtemp(prefix="teamlore-chaos-"))
    print(f"The server's data and logs are in {folder}, and stay there if the run fails.\n")
    print(_ROW.format(*_COLUMNS))
    outcome = _run_in(folder, options)
    problems = outcome.problems + [
        f"work resumed {fault.resumed:.0f} s after the {fault.part} was back"
        for fault in outcome.faults
        if fault.resumed > _RESUME_SECONDS
    ]
    print(
        f"\n{outcome.writes} writes from {CLIENTS} clients held {outcome.memories} memories; "
        f"{outcome.resent} had to be sent again."
    )
    if problems:
        sys.exit("\n".join([f"{len(problems)} problems:", *problems[:50]]))
    print("Each is stored once, embedded and linked, and no job is left over.")
    shutil.rmtree(folder)


def _run_in(folder, options):
    timings = ("job_lease_seconds", "job_retry_seconds")
    defaults = {variable_for(name): str(getattr(Settings(), name)) for name in timings}
    server = Server(folder / "data")
    try:
        server.start(**defaults)
        return run(server, **vars(options), variables=defaults, on_fault=_show)
    finally:
        server.stop()


def _show(fault):
    answered = "" if fault.answered is None else f"{fault.answered * 1000:.0f}"
    seconds = (f"{each:.1f}" for each in (fault.away, fault.resumed, fault.caught_up))
    print(_ROW.format(fault.part, fault.jobs_in_flight, *seconds, answered), flush=True)


if __name__ == "__main__":
    main()
