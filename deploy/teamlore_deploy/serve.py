"""`teamlore serve`: the whole server as children of one process."""

import errno
import json
import signal
import sys
from pathlib import Path
from types import FrameType

import httpx
from filelock import FileLock
from rich.console import Console

from teamlore_core.errors import Misconfigured
from teamlore_core.locations import cleartext_warning, default_data_folder
from teamlore_core.settings import Settings, variable_for
from teamlore_deploy.data_folder import SET_UP_LOCK_VARIABLE, DataFolder
from teamlore_deploy.embedded import neo4j_child, redis_child
from teamlore_deploy.ports import LOOPBACK, free_ports, require_free
from teamlore_deploy.programs import Programs
from teamlore_deploy.supervisor import Child, Supervisor

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_ROLE = (sys.executable, "-P", "-m", "teamlore_deploy")


def serve(settings: Settings, data: Path, host: str, port: int, *, as_json: bool) -> None:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    warning = cleartext_warning(_url(host, port)) or cleartext_warning(settings.public_url or "")
    if warning:
        console.print(f"Warning: {warning}")
    folder = DataFolder(data)
    with folder.claimed():
        supervisor = Supervisor(folder, console.print)
        for number in _STOP_SIGNALS:
            # Under `nohup`, SIGHUP is ignored and must stay so.
            if (number, signal.getsignal(number)) != (signal.SIGHUP, signal.SIG_IGN):
                signal.signal(number, _interrupt)
        try:
            supervisor.stop_leftovers()
            folder.clear_staging()
            require_free(host, port)
            programs = Programs(settings.cache_folder, console)
            given = _start_servers(supervisor, folder, programs, settings, port)
            console.print("Waiting for Neo4j and the embedding model. A first start takes longer.")
            url = _start_roles(supervisor, folder, given, host, port, as_json)
            _print_welcome(folder, settings.public_url or url, _sign_in_link(folder, url), as_json)
            supervisor.watch_until(lambda: False, starting=False)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise Misconfigured(
                f"A disk is full: the one that holds {folder.path}, or {settings.cache_folder}. "
                "Make room, and start again."
            ) from None
        except KeyboardInterrupt:
            console.print("Stopping; Neo4j takes a few seconds to close its files")
        finally:
            _ignore_stop_signals()
            supervisor.stop()


def _start_servers(
    supervisor: Supervisor, folder: DataFolder, programs: Programs, settings: Settings, port: int
) -> dict[str, str]:
    """Start Neo4j and Redis unless the settings name others. Return the settings that result."""
    bolt_port, redis_port = [free for free in free_ports(3) if free != port][:2]
    given = {
        "public_url": settings.public_url or "",
        "backup_dir": settings.backup_dir or str(folder.backups),
        "neo4j_uri": settings.neo4j_uri or f"bolt://{LOOPBACK}:{bolt_port}",
    }
    if not settings.neo4j_uri:
        supervisor.start(neo4j_child(folder, folder.neo4j, programs, settings, bolt_port))
        given |= {"neo4j_user": "neo4j", "neo4j_password": folder.password("neo4j")}
    if not settings.redis_url:
        supervisor.start(redis_child(folder, programs, redis_port))
        given["redis_url"] = f"redis://:{folder.password('redis')}@{LOOPBACK}:{redis_port}"
    return given


def _start_roles(
    supervisor: Supervisor,
    folder: DataFolder,
    given: dict[str, str],
    host: str,
    port: int,
    json_logs: bool,
) -> str:
    """Start the set-up, the workers and the API side by side. Return the API's URL once ready."""
    variables = {variable_for(name): value for name, value in given.items()}
    variables[SET_UP_LOCK_VARIABLE] = str(folder.set_up_lock)
    log_format = ["--json"] if json_logs else []
    roles = {
        "bulk-worker": ["worker", "--queue", "bulk"],
        "interactive-worker": ["worker", "--queue", "interactive"],
        "api": ["api", "--host", host, "--port", str(port)],
    }
    set_up = Child("set-up", [*_ROLE, "prepare", str(folder.path)], variables, is_task=True)
    url = _url({"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host), port)
    with FileLock(folder.set_up_lock):
        supervisor.start(set_up)
        for name, arguments in roles.items():
            supervisor.start(Child(name, [*_ROLE, *arguments, *log_format], variables))
        supervisor.wait_for(set_up)
        folder.announce(url, _url(host, port), given["neo4j_uri"])
    with httpx.Client(trust_env=False, timeout=2) as http:
        supervisor.watch_until(lambda: _is_ready(http, url))
    supervisor.start(Child("model-fetcher", [*_ROLE, "fetch-models"], variables, is_task=True))
    return url


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _is_ready(http: httpx.Client, url: str) -> bool:
    try:
        return http.get(f"{url}/health/ready").is_success
    except httpx.HTTPError:
        return False


def _sign_in_link(folder: DataFolder, url: str) -> str | None:
    """Return a one-time link for the browser, unless the administrator's token no longer works."""
    try:
        authorization = {"Authorization": f"Bearer {folder.admin_token.read_text().strip()}"}
        with httpx.Client(trust_env=False, timeout=30) as http:
            reply = http.post(f"{url}/v1/sign-in/links", headers=authorization)
        return str(reply.raise_for_status().json()["url"])
    except (OSError, ValueError, httpx.HTTPError):
        return None


def _print_welcome(folder: DataFolder, url: str, link: str | None, as_json: bool) -> None:
    if as_json:
        facts = {"url": url, "admin_token_file": str(folder.admin_token), "sign_in_url": link}
        print(json.dumps(facts), flush=True)
        return
    steps = [
        'teamlore save "Carts are stored in Postgres"      # inside a git repository',
        "teamlore import docs PATH",
        'teamlore recall "where do carts live?"',
        "teamlore user add NAME --role writer",
    ]
    if folder.path != default_data_folder():
        steps.insert(0, f"teamlore login {url} < '{folder.admin_token}'")
    print(f"\nTeamlore is ready at {url}")
    if link:
        print(f"  Browser        {link}")
        print("                 It works once, within an hour; `teamlore browse` makes another.")
    print(f"  API reference  {url}/schema")
    token = folder.admin_token if folder.admin_token.exists() else "`teamlore recover` makes one"
    print(f"  Data and logs  {folder.path}\n  Admin token    {token}")
    print(f"\nIn another terminal, with {Path(sys.executable).parent} on your PATH, try:")
    print("".join(f"  {step}\n" for step in steps) + "\nCtrl-C stops it.", flush=True)


def _interrupt(number: int, frame: FrameType | None) -> None:
    _ignore_stop_signals()  # A second Ctrl-C must not cut the clean-up short.
    raise KeyboardInterrupt


def _ignore_stop_signals() -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
