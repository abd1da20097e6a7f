"""The commands that only read."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from teamlore.cli import display
from teamlore.cli import options as o
from teamlore.cli.output import emit, say, table
from teamlore.cli.spool import open_client
from teamlore.sdk.pagination import fetch_all
from teamlore_core.models import Page
from teamlore_core.models.memories import Memory
from teamlore_core.models.recall import EVERY_NAMESPACE, Mode
from teamlore_core.names import GLOBAL

app = typer.Typer()


def _recalling(everywhere: bool) -> Callable[..., None]:
    def command(
        context: typer.Context,
        query: Annotated[
            str | None, typer.Argument(help="Read from standard input if left out.")
        ] = None,
        limit: o.Limit = 10,
        mode: Annotated[Mode, typer.Option(help="Match by meaning, by words, or both.")] = "hybrid",
        budget: Annotated[
            int | None, typer.Option(min=0, help="The most tokens to return.")
        ] = None,
        min_score: Annotated[
            float | None, typer.Option(min=0, max=1, help="Leave out weaker results.")
        ] = None,
        rerank: Annotated[
            bool, typer.Option("--rerank", help="Slower, and more accurate.")
        ] = False,
        why: Annotated[bool, typer.Option("--why", help="Say why each result ranked.")] = False,
        as_of: o.Date = None,
        tags: o.Tags = None,
        files: o.Files = None,
        scope: o.ScopeOption = None,
        lifetime: o.LifetimeOption = None,
        status: o.StatusOption = None,
        author: o.Author = None,
        since: o.Date = None,
        until: o.Date = None,
        task: o.Task = None,
        session: o.Session = None,
        namespace: o.Namespace = None,
        as_json: o.Json = False,
    ) -> None:
        # TEAMLORE_NAMESPACE stands for "this project", which `search` is meant to look beyond.
        spans = everywhere and not _was_typed(context, "namespace")
        with open_client() as client:
            recalled = client.recall(
                EVERY_NAMESPACE if spans else o.current_namespace(namespace, otherwise=GLOBAL),
                o.text_or_stdin(query, "query"),
                limit=limit,
                mode=mode,
                budget=budget,
                min_score=min_score,
                rerank=rerank,
                as_of=as_of,
                tags=tags,
                files=o.repository_paths(files) or None,
                scope=scope,
                lifetime=lifetime,
                status=status,
                author=author,
                since=since,
                until=until,
                task=task,
                session=session,
            )
        emit(
            recalled,
            as_json,
            partial(
                display.show_results, server=client.url, with_namespace=everywhere, with_why=why
            ),
        )

    return command


app.command("recall", help="Ask this project's memory.")(_recalling(everywhere=False))
app.command("search", help="Ask every namespace that you can read, or one with --namespace.")(
    _recalling(everywhere=True)
)


@app.command("list")
def list_memories(
    limit: o.Limit = 50,
    stale: Annotated[
        bool, typer.Option("--stale", help="Only those that the code may have left behind.")
    ] = False,
    tags: o.Tags = None,
    files: o.Files = None,
    scope: o.ScopeOption = None,
    lifetime: o.LifetimeOption = None,
    status: o.StatusOption = None,
    author: o.Author = None,
    since: o.Date = None,
    until: o.Date = None,
    task: o.Task = None,
    session: o.Session = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """List memories, newest first."""
    with open_client() as client:
        page = fetch_all(
            client.memories,
            o.current_namespace(namespace, otherwise=GLOBAL),
            most=limit,
            stale=stale or None,
            tags=tags,
            files=o.repository_paths(files) or None,
            scope=scope,
            lifetime=lifetime,
            status=status,
            author=author,
            since=since,
            until=until,
            task=task,
            session=session,
        )
    emit(page, as_json, _show_page)


@app.command()
def show(memory_id: o.MemoryId, as_json: o.Json = False) -> None:
    """Show a memory with its relations and their evidence."""
    with open_client() as client:
        emit(client.memory(memory_id), as_json, partial(display.show_memory, server=client.url))


@app.command()
def history(memory_id: o.MemoryId, as_json: o.Json = False) -> None:
    """Show what a memory replaced, what replaced it, and how it was edited."""
    with open_client() as client:
        emit(client.history(memory_id), as_json, display.show_history)


@app.command()
def impact(memory_id: o.MemoryId, as_json: o.Json = False) -> None:
    """Show all that depends on a memory, directly or not."""
    with open_client() as client:
        emit(fetch_all(client.impact, memory_id), as_json, display.show_impact)


def _was_typed(context: typer.Context, parameter: str) -> bool:
    source = context.get_parameter_source(parameter)
    return source is not None and source.name == "COMMANDLINE"


def _show_page(page: Page[Memory]) -> None:
    rows = (
        (each.id, each.day(), each.status, each.author, display.label(each)) for each in page.items
    )
    table(("ID", "DATE", "STATUS", "AUTHOR", "MEMORY"), rows, "No memories.")
    if page.next:
        say("There are more; raise --limit to see them.")
