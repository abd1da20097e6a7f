"""A new server's first day, from its start to its stop. The argument is a scratch folder."""

import re
import sys
from pathlib import Path

import httpx

from tests.harness import EXAMPLES, Server, Shell, Team, eventually


def work(server, shell):
    writer = Team(server).member("writer")
    shell.act_as(writer)
    shell.run("import", "docs", EXAMPLES / "decisions")
    shell.run("save", "Friday deploys are allowed")
    writer.remember("Friday deploys are not allowed")

    recalled = writer.recall(writer.namespace, "where are carts kept?", rerank=True)
    assert "Postgres" in recalled.results[0].content and not recalled.warnings, recalled


def browse(server):
    for page in ("/", "/schema"):
        response = httpx.get(server.url + page).raise_for_status()
        assets = re.findall(r"""(?:src|href)=["']([^"']+)""", response.text)
        assert assets
        for asset in assets:
            httpx.get(response.url.join(asset)).raise_for_status()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    running = Server(folder / "data")
    try:
        running.start()
        work(running, Shell(folder))
        browse(running)
        eventually(lambda: not running.is_fetching_models())
        assert "Going on without it" not in running.output.read_text()
    finally:
        running.stop()
