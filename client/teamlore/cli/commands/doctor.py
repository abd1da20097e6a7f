"""`doctor`: checks each step from this folder to the store, and says how to fix what fails."""

import os
import re
import shutil
import socket
import ssl
import stat
from collections.abc import Iterator
from pathlib import Path
from urllib.request import getproxies

import httpx
from msgspec import Struct
from typer import Exit

from teamlore.agents.hooks import server_state
from teamlore.agents.hooks.batch import fetch_role
from teamlore.cli.options import Namespace
from teamlore.cli.output import emit, say
from teamlore.local.project import find_namespace
from teamlore.local.spool import Spool
from teamlore.sdk.client import Client
from teamlore.sdk.connection import connection_files
from teamlore_core import __version__
from teamlore_core.errors import Invalid, TeamloreError, Unauthorized, Unavailable
from teamlore_core.locations import LISTENING_FILE, cleartext_warning

_TIMEOUT_SECONDS = 10
_LOW_DISK_BYTES = 2**30
_LOG_TAIL_BYTES = 2_000
_FAULT = re.compile(r"ERROR|CRITICAL|FATAL|Error\b|Exception\b")


class Check(Struct):
    """If it is not `ok`, `detail` says what is wrong and how to fix it.

    A `warning` is `ok`: it names a risk in something that works.
    """

    name: str
    ok: bool
    detail: str
    warning: bool = False


def doctor_command(namespace: Namespace = None) -> None:
    """Find out what is wrong with your setup, and how to fix it.

    Checks the login, server, token, namespace and spool, and the data folder of a server on this
    machine. Exits with 1 if it finds a problem.
    """
    checks = diagnose(Path.cwd(), namespace)
    is_well = all(check.ok for check in checks)
    emit({"ok": is_well, "checks": checks}, lambda _: say(*map(_format, checks)))
    if not is_well:
        raise Exit(1)


def diagnose(folder: Path, namespace: str | None) -> list[Check]:
    try:
        client = Client(timeout=_TIMEOUT_SECONDS)
    except TeamloreError as error:
        return [Check("Login", False, str(error))]
    with client:
        checks = list(_check_server(client, folder, namespace))
    checks += _check_network(client.url)
    checks.append(_check_spool(client.url))
    if data := _data_folder_of(client.url):
        checks += _check_data_folder(data, is_answering=checks[0].ok)
    return checks


def _check_server(client: Client, folder: Path, namespace: str | None) -> Iterator[Check]:
    try:
        health = client.health()
    except Unauthorized as error:
        yield Check("Server", True, f"{client.url} answers")
        yield Check("Token", False, f"{error} On the server, `teamlore recover` makes one too.")
        return
    except TeamloreError as error:
        yield Check("Server", False, f"{error} {_remedy(error)}")
        return
    yield Check("Server", True, f"Teamlore {health.version} at {client.url}; this is {__version__}")
    yield from (Check("Server", False, problem) for problem in health.problems)
    yield from (Check("Server", True, risk, warning=True) for risk in health.warnings)

    expiry = f"expires on {health.token_expires_at:%Y-%m-%d}"
    if server_state.expires_soon(health.token_expires_at.isoformat()):
        advice = "Renew it with `teamlore token rotate`, or make another: `teamlore token create`."
        yield Check("Token", False, f"It {expiry}. {advice}")
    else:
        yield Check("Token", True, f"{health.user.name}'s; {expiry}")
    yield _check_project(client, folder, namespace)


def _check_network(url: str) -> Iterator[Check]:
    if warning := cleartext_warning(url):
        yield Check("Network", True, warning, warning=True)


def _remedy(error: TeamloreError) -> str:
    """Return advice for a server that did not answer, by the error behind the error."""
    causes = list(_causes(error))
    if any(isinstance(each, ssl.SSLCertVerificationError) for each in causes):
        return "If not, its certificate has expired or is for another name."
    if any(isinstance(each, ssl.SSLError) for each in causes):
        return "The server may speak plain HTTP: try its URL with http://."
    if any(isinstance(each, socket.gaierror) for each in causes):
        return "The host's name is unknown here: check the URL, and your VPN."
    if any(isinstance(each, httpx.TransportError) for each in causes):
        is_proxied = getproxies().keys() & {"http", "https", "all"}
        proxy = " A proxy is set: add the host to NO_PROXY if it is local." if is_proxied else ""
        return f"Start it with `teamlore serve`, or correct the URL with `teamlore login`.{proxy}"
    if isinstance(error, Unavailable):
        return "If that lasts, the server's logs say why."
    return "Check that the URL leads to Teamlore, and correct it with `teamlore login`."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _check_project(client: Client, folder: Path, namespace: str | None) -> Check:
    try:
        namespace = namespace or find_namespace(folder)
        role = namespace and fetch_role(client, namespace)
    except (Invalid, Unavailable, OSError) as error:
        return Check("Project", False, str(error))
    if not namespace:
        return Check("Project", True, "none in this folder")
    if role:
        return Check("Project", True, f"{namespace}, as {role}")
    fault = f"The namespace {namespace} does not exist, or you have no role in it."
    advice = "Run `teamlore init`, or ask its admin for `teamlore namespace grant`."
    return Check("Project", False, f"{fault} {advice}")


def _check_spool(url: str) -> Check:
    try:
        backlog = Spool(url).backlog()
    except OSError as error:
        fault = f"{error.filename} cannot be used: {error.strerror}."
        return Check("Spool", False, f"{fault} Fix that, or set TEAMLORE_STATE_DIR.")
    if backlog.refusals:
        fault = f"Refused: {len(backlog.refusals)}. {backlog.refusals[0]}"
        give_up = f"to give up, delete the .refused files in {backlog.folder}."
        return Check("Spool", False, f"{fault} `teamlore status` tries again; {give_up}")
    if backlog.waiting:
        advice = "`teamlore status` sends them once the server answers."
        return Check("Spool", False, f"Waiting to be sent: {backlog.waiting}. {advice}")
    return Check("Spool", True, "nothing waits")


def _data_folder_of(url: str) -> Path | None:
    """Return the server's data folder, if it is on this machine and is the one in use."""
    file = Path(connection_files()["local_url"])
    try:
        served = httpx.URL(file.read_text().strip())
    except (OSError, ValueError, httpx.InvalidURL):
        return None
    asked = httpx.URL(url.replace("//localhost:", "//127.0.0.1:"))
    return file.parent if (served.host, served.port) == (asked.host, asked.port) else None


def _check_data_folder(data: Path, *, is_answering: bool) -> Iterator[Check]:
    free = shutil.disk_usage(data).free
    room = f"{free / 2**30:.1f} GB free for {data}"
    if free < _LOW_DISK_BYTES:
        yield Check("Disk", False, f"Only {room}. Free some, or move its backups elsewhere.")
    else:
        yield Check("Disk", True, room)
    for file in data.glob(LISTENING_FILE):
        yield from _check_network(file.read_text())
    for file in (*data.glob("*.token"), *data.glob("*.password")):
        if os.name == "posix" and file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            yield Check("Secrets", False, f"Others may read {file}. Give it the mode 600.")
    for log in () if is_answering else sorted(data.glob("logs/*.log")):
        if _FAULT.search(line := _last_line(log)):
            yield Check("Log", False, f"{log} ends with: {line}")


def _last_line(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(0, log.stat().st_size - _LOG_TAIL_BYTES))
        return stream.read().decode(errors="replace").strip().rpartition("\n")[2]


def _format(check: Check) -> str:
    verdict = "WARNING" if check.warning else "ok" if check.ok else "PROBLEM"
    return f"{verdict:<9}{check.name:<9}{check.detail}"
