"""The server's commands. Each imports what it needs when run, to keep the CLI quick to start."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teamlore_core.errors import Invalid
from teamlore_core.locations import DEFAULT_PORT, default_data_folder

if TYPE_CHECKING:
    from teamlore_core.settings import Settings

Data = Annotated[
    Path | None, typer.Option(envvar="TEAMLORE_DATA", help="The folder that holds the store.")
]
Host = Annotated[str, typer.Option(help="Address to listen on; 0.0.0.0 opens it, without TLS.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="Port to listen on.")]
PublicUrl = Annotated[str | None, typer.Option(help="The URL at which others reach the server.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def register(app: typer.Typer) -> None:
    for command in (serve, api, worker, recover, scrub):
        app.command(rich_help_panel="Server")(command)


def serve(
    data: Data = None,
    host: Host = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    public_url: PublicUrl = None,
    as_json: Json = False,
) -> None:
    """Run Neo4j, Redis, the workers and the API, installing what is missing."""
    from teamlore_deploy.serve import serve

    serve(_settings(public_url), data or default_data_folder(), host, port, as_json=as_json)


def api(
    host: Host = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    public_url: PublicUrl = None,
    as_json: Json = False,
) -> None:
    """Run only the API, on TEAMLORE_NEO4J_URI and TEAMLORE_REDIS_URL."""
    from teamlore_deploy import roles

    roles.run_api(_settings(public_url), host, port, json_logs=as_json)


def worker(
    queue: Annotated[
        list[str] | None, typer.Option(help="`interactive` or `bulk`. Both by default.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run only a worker, on TEAMLORE_NEO4J_URI and TEAMLORE_REDIS_URL."""
    from teamlore_deploy import roles

    roles.run_worker(_settings(), queue, json_logs=as_json)


def prepare(data: Path) -> None:
    """Migrate the store, fetch its model, and appoint the first administrator."""
    from teamlore_deploy import roles

    roles.prepare(_settings(), data)


def fetch_models() -> None:
    """Fetch the optional models now, so that they are there when the network is not."""
    from teamlore_deploy import roles

    roles.fetch_models(_settings())


def probe_queue(queue: str) -> None:
    """Fail unless a worker on the queue has lately been heard from. For health checks."""
    from teamlore_engine.queue import count_workers

    if not (count_workers(_settings(), [queue]) or {}).get(queue):
        raise SystemExit(f"No worker on the queue `{queue}` has been heard from.")


def recover(
    user: Annotated[str, typer.Argument(help="Who becomes an administrator.")] = "admin",
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Print a new administrator's token. Run it on the server's machine, while that runs."""
    from teamlore_deploy.recovery import recover

    token = recover(_settings(), data or default_data_folder(), user)
    print(json.dumps({"user": user, "token": token}) if as_json else token)


def scrub(
    data: Data = None,
    delete_backups: Annotated[
        bool, typer.Option("--delete-backups", help="Then delete the server's earlier backups.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Move a stopped server's store into new files, which hold nothing that was forgotten."""
    from teamlore_deploy.scrub import scrub

    outcome = scrub(_settings(), data or default_data_folder(), delete_backups=delete_backups)
    print(json.dumps(vars(outcome)) if as_json else outcome.report())


def _settings(public_url: str | None = None) -> "Settings":
    from teamlore_core.settings import Settings

    if public_url and not public_url.startswith(("http://", "https://")):
        raise Invalid("--public-url must start with http:// or https://.")
    given = {"TEAMLORE_PUBLIC_URL": public_url} if public_url else {}
    return Settings.from_environment({**os.environ, **given})
