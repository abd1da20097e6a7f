"""The server's commands. Each imports what it needs when it runs, so that the CLI starts fast."""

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
    Path | None,
    typer.Option(envvar="TEAMLORE_DATA", metavar="DIR", help="The folder that holds the store."),
]
Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 means all.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
PublicUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="The URL at which others reach the server.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Queues = Annotated[
    list[str] | None, typer.Option(help="Take jobs only from this queue: `interactive` or `bulk`.")
]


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
    """Run the whole server on this machine.

    Starts Neo4j, Redis, the workers and the API, and installs whatever is missing. The server has
    no TLS of its own, so put a proxy in front of it before you open it to a network.
    """
    from teamlore_deploy.serve import serve

    serve(read_settings(public_url), data or default_data_folder(), host, port, as_json=as_json)


def api(
    host: Host = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    public_url: PublicUrl = None,
    as_json: Json = False,
) -> None:
    """Run only the API.

    It uses the Neo4j and Redis that TEAMLORE_NEO4J_URI and TEAMLORE_REDIS_URL name.
    """
    from teamlore_deploy import roles

    roles.run_api(read_settings(public_url), host, port, json_logs=as_json)


def worker(queue: Queues = None, as_json: Json = False) -> None:
    """Run only a background worker.

    It uses the Neo4j and Redis that TEAMLORE_NEO4J_URI and TEAMLORE_REDIS_URL name.
    """
    from teamlore_deploy import roles

    roles.run_worker(read_settings(), queue, json_logs=as_json)


def recover(
    user: Annotated[str, typer.Argument(help="The user to make an administrator.")] = "admin",
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Get a new administrator's token when all are lost.

    Run it on the server's machine while the server is running.
    """
    from teamlore_deploy.recover import recover

    token = recover(read_settings(), data or default_data_folder(), user)
    print(json.dumps({"user": user, "token": token}) if as_json else token)


def scrub(
    data: Data = None,
    delete_backups: Annotated[
        bool, typer.Option("--delete-backups", help="Also delete the server's backups.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Wipe forgotten text from the store's files.

    Neo4j does not overwrite what it deletes, so this copies the store into new files. Stop the
    server first.
    """
    from teamlore_deploy.scrub import scrub

    outcome = scrub(read_settings(), data or default_data_folder(), delete_backups=delete_backups)
    print(json.dumps(vars(outcome)) if as_json else outcome.report())


def read_settings(public_url: str | None = None) -> "Settings":
    from teamlore_core.settings import Settings
    from teamlore_engine.recall.weights import Weights

    if public_url and not public_url.startswith(("http://", "https://")):
        raise Invalid("--public-url must start with http:// or https://.")
    given = {"TEAMLORE_PUBLIC_URL": public_url} if public_url else {}
    settings = Settings.from_environment({**os.environ, **given})
    Weights.parse(settings.ranking)  # A mistake is reported before anything starts.
    return settings
