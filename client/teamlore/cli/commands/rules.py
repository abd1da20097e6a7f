"""`rule add`, `list`, `try` and `remove`: the rules that the check enforces."""

from pathlib import Path
from typing import Annotated, TypedDict, Unpack

import msgspec
from typer import Argument, Exit, Option

from teamlore.cli.options import MemoryId, Namespace, Yes, confirm
from teamlore.cli.output import emit, note, say, table, warn
from teamlore.cli.project import current_namespace, repository_paths
from teamlore.cli.spool import open_client
from teamlore.local.rule_offers import offered_rule
from teamlore.local.rule_trials import Trial, try_rules
from teamlore.sdk.client import Client, fetch_all
from teamlore_core.errors import Invalid
from teamlore_core.models import checked
from teamlore_core.models.memories import Memory
from teamlore_core.models.rules import RULE_KINDS, CheckRule
from teamlore_core.rules import validate_rule
from teamlore_core.text import clip, counted

_SHOWN = 20
_Value = str | None
_Paths = list[str] | None


class _Rule(TypedDict):
    forbid_pattern: Annotated[_Value, "No added line may match this.", "RE2"]
    forbid_import: Annotated[_Value, "No file may import this.", "MODULE"]
    forbid_dependency: Annotated[_Value, "No manifest may add this.", "NAME"]
    require_pattern: Annotated[_Value, "Each file must match this.", "RE2"]
    require_import: Annotated[_Value, "Each file must import this.", "MODULE"]
    require_dependency: Annotated[_Value, "Each manifest needs this.", "NAME"]
    require_change: Annotated[_Value, "This must change with them.", "PATH"]
    paths: Annotated[_Paths, Option("--in", help="A file, folder/ or glob where it holds.")]
    except_paths: Annotated[_Paths, Option("--except", help="One where it does not.")]
    message: Annotated[_Value, "What to tell whoever breaks it."]


def rule_add_command(memory_id: MemoryId, yes: Yes = False, **options: Unpack[_Rule]) -> None:
    """Give a note a rule, which `check` and the hooks then enforce.

    With no rule among the options, it offers one for a note such as "Never use pickle". A
    record's rules go in its front matter.
    """
    client = open_client()
    memory = client.memory(memory_id)
    if (rule := _stated(options)) is None:
        if (offer := offered_rule(memory.content)) is None:
            raise Invalid("The note suggests no rule. State one, as in --forbid-import pickle.")
        rule = _placed(offer, options)
        note(f"the note suggests the rule {rule}.")
        confirm("Add it?", yes)
    edited = _set_rules(client, memory, [*memory.rules, rule])
    emit(
        edited, f"Added the rule {rule}. To see what breaks it today: teamlore rule try {memory.id}"
    )
    if not _is_enforced(edited):
        warn("Only the rules of the team's current, persistent memories are enforced.")


def rule_list_command(namespace: Namespace = None) -> None:
    """List the rules that are enforced."""
    listed = [
        {"memory": memory.id, "number": number, "rule": rule, "title": memory.reference().title}
        for memory in _enforced(namespace)
        for number, rule in enumerate(memory.rules, start=1)
    ]
    rows = [(e["memory"], e["number"], str(e["rule"]), clip(str(e["title"]), 60)) for e in listed]
    headings = ("ID", "NUMBER", "RULE", "FROM")
    emit({"rules": listed}, lambda _: table(headings, rows, "There are no rules."))


def rule_try_command(
    memory_id: Annotated[str | None, Argument(metavar="ID", help="A memory with rules.")] = None,
    namespace: Namespace = None,
    **options: Unpack[_Rule],
) -> None:
    """Show where this repository's files break a rule today, and exit with 1 if any does.

    It tries the rule in the options, or a memory's rules, or else all that are enforced. No file
    leaves this machine.
    """
    if stated := _stated(options):
        rules = [stated]
    elif memory_id:
        rules = open_client().memory(memory_id).rules
    else:
        rules = [rule for memory in _enforced(namespace) for rule in memory.rules]
    if not rules:
        raise Invalid("There is no rule to try. Give one, as in --forbid-import pickle.")
    trials = list(try_rules(Path.cwd(), rules))
    emit({"trials": trials}, lambda _: _show(trials))
    if any(each.violations for each in trials):
        note("the check blames a change only for the violations that it adds.")
        raise Exit(1)


def rule_remove_command(
    memory_id: MemoryId,
    number: Annotated[int, Argument(min=1, help="The rule's number, from `rule list`.")] = 1,
) -> None:
    """Take a rule from a note. The note stays."""
    client = open_client()
    memory = client.memory(memory_id)
    if number > len(memory.rules):
        raise Invalid(f"It has {counted(len(memory.rules), 'rule')}.")
    edited = _set_rules(client, memory, memory.rules[: number - 1] + memory.rules[number:])
    emit(edited, f"Removed the rule {memory.rules[number - 1]}.")


def _stated(options: _Rule) -> CheckRule | None:
    given = [(kind, value) for kind in RULE_KINDS if (value := options[kind]) is not None]
    if len(given) > 1:
        raise Invalid("Give one rule at a time.")
    if not given:
        return None
    ((kind, value),) = given
    value = repository_paths([value])[0] if kind == "require_change" else value
    return _placed(CheckRule(kind=kind, value=value), options)


def _placed(rule: CheckRule, options: _Rule) -> CheckRule:
    rule.paths = repository_paths(options["paths"])
    rule.except_paths = repository_paths(options["except_paths"])
    rule.message = options["message"]
    try:
        validate_rule(checked(rule))
    except Invalid as error:
        raise Invalid(
            f"The rule cannot be used: {str(error).replace('`paths`', '--in')}."
        ) from None
    return rule


def _set_rules(client: Client, memory: Memory, rules: list[CheckRule]) -> Memory:
    return client.edit(memory.id, rules=msgspec.to_builtins(rules), if_version=memory.version)


def _enforced(namespace: str | None) -> list[Memory]:
    found = fetch_all(open_client().memories, current_namespace(namespace), has_rules=True).items
    return list(filter(_is_enforced, found))


def _is_enforced(memory: Memory) -> bool:
    is_the_teams = memory.scope != "personal" and memory.lifetime == "persistent"
    return is_the_teams and memory.status == "current"


def _show(trials: list[Trial]) -> None:
    for trial in trials:
        found = f"{counted(len(trial.violations), 'violation')} in {counted(trial.files, 'file')}"
        say(f"{trial.rule}: {found}.")
        for each in trial.violations[:_SHOWN]:
            say(f"    {each.file}{f':{each.line}' if each.line else ''}: {each.text}")
        if not trial.files:
            warn(f"No file matches the paths of {trial.rule}. They start at the repository's root.")
