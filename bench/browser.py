"""Times the first view of a large namespace and a small: `python -m bench.browser DATA`."""

import argparse
import shutil
import statistics
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from bench import large_store
from bench.corpus import Corpus
from bench.stack import OUT, publish, running, table
from tests.harness import Server

_SIZES = (500, 50_000)
_VISITS = 21


def first_view(chromium: Browser, server: Server, namespace: str) -> tuple[float, int]:
    """Return the ms until the log shows and the inbox is counted, and the log's rows."""
    with chromium.new_context(base_url=server.url) as context:
        context.request.post("/v1/sign-in", data={"token": server.admin.token})
        page = context.new_page()
        rows = page.locator("[data-item]")
        started = time.perf_counter()
        with page.expect_response("**/v1/inbox?*"):
            page.goto(f"/#/decisions?namespace={namespace}")
            rows.first.wait_for()
        return 1000 * (time.perf_counter() - started), rows.count()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that docs/reference/benchmarks.md describes"
    )
    corpus = Corpus(parser.parse_args().data, 2 * max(_SIZES))
    wanted = {f"of-{size}": list(range(size)) for size in _SIZES}
    with running(OUT / "store-browser") as server, sync_playwright() as playwright:
        large_store.fill(server, corpus, wanted)
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        # In turns, so that a busy machine slows both alike.
        turns = [[first_view(chromium, server, name) for name in wanted] for _ in range(_VISITS)]
    visits = list(zip(*turns, strict=True))
    medians = [statistics.median(ms for ms, _ in each) for each in visits]
    rows = [
        (size, each[0][1], round(median), f"{median / medians[0]:.2f}")
        for size, each, median in zip(_SIZES, visits, medians, strict=True)
    ]
    publish("browser.md", table(("Memories", "Rows shown", "Median ms", "Ratio"), rows))


if __name__ == "__main__":
    main()
