"""`inbox`: going through candidates, and all else that waits for a person."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Any, NamedTuple

import typer

from teamlore.cli import output
from teamlore.cli.options import Limit, Namespace, text_or_stdin
from teamlore.cli.output import emit, say, say_indented, text, warn
from teamlore.cli.project import connect, current_namespace
from teamlore.sdk.client import Client, fetch_all
from teamlore_core.errors import Conflict, Forbidden, Invalid, NotFound
from teamlore_core.models.graph import Concern
from teamlore_core.models.memories import Memory
from teamlore_core.text import clip, counted

_Ids = list[str] | None
_SHOWN_CHARS = 400
_SHORT_COMMIT = 10


class _Choice(NamedTuple):
    meaning: str
    # It is given the user's own wording, if there is one.
    run: Callable[[str | None], object]


class _Item(NamedTuple):
    id: str
    heading: str
    statement: str
    details: list[str]
    accept: _Choice | None
    reject: _Choice | None
    is_editable: bool = False


def inbox_command(
    accept: Annotated[_Ids, "Accept this item, with any rule that it offers.", "ID"] = None,
    reject: Annotated[_Ids, "Reject this item.", "ID"] = None,
    wording: Annotated[
        str | None, typer.Option("--text", help="Accept it in these words; - is standard input.")
    ] = None,
    limit: Limit = 20,
    namespace: Namespace = None,
) -> None:
    """Go through candidates, contradictions and all else that waits.

    In a terminal and without options, it asks about each item. Otherwise it lists them.
    """
    namespace, client = current_namespace(namespace), connect()
    waiting: dict[str, Any] = {
        "concerns": fetch_all(client.inbox, namespace).items,
        "review": fetch_all(client.review, namespace).items,
        "candidates": fetch_all(client.candidates, namespace).items,
    }
    items = {each.id: each for each in _items(client, **waiting)}
    if accept or reject or wording:
        _settle(items, accept or [], reject or [], wording and text_or_stdin(wording, "text"))
    elif items and sys.stdin.isatty() and output.is_terminal() and not output.as_json:
        _go_through(list(items.values()))
    else:
        emit(waiting, lambda _: _list(list(items.values()), limit))


def _items(
    client: Client, concerns: list[Concern], review: list[Memory], candidates: list[Memory]
) -> Iterator[_Item]:
    """What may mislead agents now comes before what they are not yet told."""
    yield from (_of_concern(client, each) for each in concerns)
    yield from (_in_review(client, each) for each in review)
    yield from (_of_candidate(client, each) for each in candidates)


def _of_candidate(client: Client, memory: Memory) -> _Item:
    settle = partial(client.settle, memory.id, if_version=memory.version)
    details = [
        f"{each.kind} {each.ref[: _SHORT_COMMIT if each.kind == 'commit' else None]}: "
        + clip(" ".join(each.text.split()), _SHOWN_CHARS)
        for each in memory.evidence
    ]
    details += [f"Rule that would stop changes: {rule}" for rule in memory.rules]
    accept = _Choice("make it guidance", lambda words: settle("accepted", content=words))
    reject = _Choice("never offer it again", lambda _: settle("rejected"))
    return _Item(memory.id, "Candidate", memory.content, details, accept, reject, is_editable=True)


def _in_review(client: Client, memory: Memory) -> _Item:
    def share(words: str | None) -> None:
        if words:
            client.edit(memory.id, content=words)
        client.accept(memory.id, scope="coding" if memory.scope == "coding" else "shared")

    accept, heading = _Choice("share it with the team", share), "From your sessions"
    return _Item(memory.id, heading, memory.content, [], accept, _forget(client, memory), True)


def _of_concern(client: Client, concern: Concern) -> _Item:
    memory, other, relation = concern.memory, concern.other, concern.relation
    item = partial(_Item, concern.id)
    if not (other and relation):
        heading = f"Possibly stale: {memory.stale}" if memory.stale else "Often marked wrong"

        def confirm(words: str | None) -> object:
            return client.edit(memory.id, content=words) if words else client.confirm(memory.id)

        holds = _Choice("it still holds", confirm)
        return item(heading, _brief(memory), [], holds, _forget(client, memory), True)
    unlink = partial(client.unlink, relation.id)
    if concern.kind == "contradiction":
        old, new = sorted((other, memory), key=lambda each: each.valid_from)
        replaces = _Choice("it replaces it", lambda _: client.link(new.id, "SUPERSEDES", old.id))
        both = _Choice("both hold", lambda _: unlink())
        return item("Contradiction", _brief(new), [f"Earlier: {_brief(old)}"], replaces, both)
    details, moves = [f"It depends on: {_brief(other)}"], None
    if (successor := concern.successor) and successor.id != memory.id:
        details.append(f"That was replaced by: {successor.title}")
        link = partial(client.link, memory.id, "DEPENDS_ON", successor.id)
        moves = _Choice("it depends on the successor", lambda _: (link(), unlink()))
    detach = _Choice("it no longer depends on it", lambda _: unlink())
    return item("Rests on a superseded memory", _brief(memory), details, moves, detach)


def _forget(client: Client, memory: Memory) -> _Choice:
    return _Choice("forget it for good", lambda _: client.forget(memory.id))


def _brief(memory: Memory) -> str:
    return clip(": ".join(filter(None, (memory.title, memory.content))), _SHOWN_CHARS)


def _settle(
    items: dict[str, _Item], accept: list[str], reject: list[str], words: str | None
) -> None:
    if unknown := {*accept, *reject} - items.keys():
        raise NotFound(f"{min(unknown)} is not in the inbox. Nothing was changed.")
    if words and (len(accept) != 1 or not items[accept[0]].is_editable):
        raise Invalid("--text goes with one --accept, of an item that is a single note.")
    chosen = {id_: items[id_].accept for id_ in accept} | {id_: items[id_].reject for id_ in reject}
    if len(chosen) < len({*accept}) + len({*reject}) or None in chosen.values():
        raise Invalid("Give each item one of the choices that `teamlore inbox` lists for it.")
    for choice in filter(None, chosen.values()):
        choice.run(words)
    left = len(items) - len(chosen)
    emit({"accepted": accept, "rejected": reject, "left": left}, f"Done. {left} more to go.")


def _go_through(items: list[_Item]) -> None:
    for place, item in enumerate(items, start=1):
        _show(item, f"{place} of {len(items)}")
        question = f"{_choices(item, '[a]ccept', '[r]eject')}, {'[e]dit, ' * item.is_editable}"
        answer = typer.prompt(f"{question}[l]ater or [q]uit", default="l", err=True)
        letter, words = str(answer).strip().lower()[:1], None
        if letter == "q":
            return
        if letter == "e" and item.is_editable:
            letter, words = "a", typer.prompt("Accept it in these words", err=True)
        try:
            if choice := {"a": item.accept, "r": item.reject}.get(letter):
                choice.run(words)
        except (Conflict, Forbidden, Invalid, NotFound) as error:
            warn(str(error), label="Not done")


def _list(items: list[_Item], limit: int) -> None:
    for item in items[:limit]:
        _show(item, item.id)
        say_indented(_choices(item, "--accept", "--reject"), "dim")
    more = f" The first {limit} are shown." if len(items) > limit else ""
    say(f"\nThe inbox has {counted(len(items), 'item')}.{more}" if items else "Nothing waits.")


def _show(item: _Item, label: str) -> None:
    say("", text(f"{label}  {item.heading}", "dim"))
    say_indented(item.statement, "bold")
    for line in item.details:
        say_indented(line)


def _choices(item: _Item, *labels: str) -> str:
    offered = zip(labels, (item.accept, item.reject), strict=True)
    return ", ".join(f"{label} ({choice.meaning})" for label, choice in offered if choice)
