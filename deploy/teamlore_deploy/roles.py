"""The Python processes of a server: the API, the workers, and two one-off tasks."""

import gc
import os
import threading
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from teamlore_core.errors import Invalid, Misconfigured
from teamlore_core.settings import Settings
from teamlore_deploy import logs
from teamlore_deploy.data_folder import SET_UP_LOCK_VARIABLE, DataFolder
from teamlore_deploy.ports import require_free
from teamlore_engine.backend import Backend, open_backend
from teamlore_engine.inference.loader import optional_model
from teamlore_engine.queue import BULK, INTERACTIVE, announce_worker


def run_api(settings: Settings, host: str, port: int, *, json_logs: bool) -> None:
    import uvicorn

    from teamlore_api.app import create_app
    from teamlore_api.monitoring import Observed
    from teamlore_api.size_limits import BoundedHeads
    from teamlore_engine.context.warm_up import warm_up

    require_free(host, port)
    backend = _open(settings, json_logs)
    app = Observed(create_app(backend))
    threading.Thread(target=warm_up, args=(backend,), daemon=True).start()
    gc.freeze()  # Otherwise every full collection walks all imported modules, mid-request.
    uvicorn.run(
        app,
        host=host,
        port=port,
        workers=1,  # Or uvicorn takes WEB_CONCURRENCY, which hosting platforms set, and exits.
        http=BoundedHeads,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=5,
        timeout_keep_alive=75,
    )


def run_worker(settings: Settings, queues: list[str] | None, *, json_logs: bool) -> None:
    from teamlore_workers.jobs import worker

    queues = queues or [INTERACTIVE, BULK]
    if unknown := set(queues) - {INTERACTIVE, BULK}:
        raise Invalid(f"There is no queue {unknown.pop()!r}; use `{INTERACTIVE}` or `{BULK}`.")
    if queues == [BULK]:
        os.nice(10)  # People waiting for an answer come before imports.
    announce_worker(settings, queues)
    worker.run_worker(_open(settings, json_logs), queues)


def prepare(settings: Settings, data: Path) -> None:
    from teamlore_engine.accounts.users import appoint_administrator
    from teamlore_graph.store import users

    _configure()
    logs.show_warnings()
    with closing(open_backend(settings).database) as database, database.changing_accounts() as view:
        # The file is written before the commit, so that no crash can lose the only token.
        if not users.everyone(view):
            _, secret = appoint_administrator(view, "admin")
            DataFolder(data).write_admin_token(secret)


def fetch_models(settings: Settings) -> None:
    _configure()
    conflicts = optional_model(settings.conflict_model, settings, "PairEncoder")
    for model in filter(None, (conflicts, optional_model(settings.rerank_model, settings))):
        try:
            model.get()
        except Misconfigured as error:
            print(f"Going on without it: {error}", flush=True)


def _open(settings: Settings, json_logs: bool) -> Backend:
    _configure(json_logs=json_logs)
    # `teamlore serve` starts its children early, so that they import while Neo4j starts. It holds
    # this lock until the store is ready for them.
    if lock := os.environ.get(SET_UP_LOCK_VARIABLE):
        with FileLock(lock):
            pass
    return open_backend(settings)


def _configure(*, json_logs: bool = False) -> None:
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", TOKENIZERS_PARALLELISM="false")
    logs.configure(as_json=json_logs)
