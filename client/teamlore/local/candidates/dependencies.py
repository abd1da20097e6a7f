"""Draws candidates from dependencies that were dropped or replaced on purpose."""

import re
from collections.abc import Iterator
from contextlib import closing

from teamlore.local.candidates.candidate import LEAST_SCORE, Candidate
from teamlore.local.candidates.commits import Commit
from teamlore.local.candidates.prose import as_sentence, cue, paragraphs
from teamlore.local.candidates.tree import Tree, is_product, read_text
from teamlore.local.git import Blobs
from teamlore_core.diffs import Hunk
from teamlore_core.limits import RULES_PER_MEMORY
from teamlore_core.packages import declarations, package_key
from teamlore_core.source_lines import is_manifest, is_prose, packages_in
from teamlore_core.text import split_sentences

_DROPPING = re.compile(
    r"(?i)\b(?:remov|drop|replac|switch|migrat|swap|ditch|eliminat)\w*|\b(?:rid of|instead of"
    r"|in favou?r of|away from|stop using|no longer)\b"
)
# Why a package should not return, which is more than that it went.
_OBJECTION = cue(
    r"because|due to|(?:un|not |no longer )(?:actively )?(?:maintained|supported)|archived"
    r"|deprecated|vulnerab\w+|security|CVE|licen[sc]\w+|slow\w*|faster|heavy\w*|bloat\w*|smaller"
    r"|abandoned|lighter|buggy|broken?|breaks|incompatible|conflicts?|leak\w*|caus(?:es|ed|ing)"
    r"|standard library|stdlib|built.?in"
)
# Maven names the project itself, and its parent, as it names a dependency.
_NOT_DEPENDED_ON = re.compile(r"(?s)\A\s*+(?:<\?xml|<project).*?(?=<dependenc|<build>|\Z)")
_USE = re.compile(r"(?:import|from|require|install)[ (].{1,200}")
# Nobody decided against a package that was merely left over.
_TIDYING = re.compile(
    r"(?i)\b(?:un(?:used|needed|necessary)|not used|revert\w*|temporar\w+|for now)\b"
)


def dependency_candidates(tree: Tree, commits: list[Commit]) -> Iterator[Candidate]:
    """On purpose means that the subject or the changelog says that it goes, and names it."""
    manifests = (path for path in tree.texts if is_manifest(path))
    settled = {key for path in manifests for key in _declared(path, tree.texts[path])}
    used = _used(tree)
    with closing(Blobs(tree.root)) as blobs:
        for commit in commits:
            texts = [commit.subject, *(entry.plain for entry in commit.entries)]
            statements = [s for text in texts for s in split_sentences(text) if _DROPPING.search(s)]
            dropped = _dropped(blobs, commit) if statements else {}
            for said in statements:
                words = {package_key(word.strip(".-")) for word in re.findall(r"[\w.-]+", said)}
                keys = sorted(k for k in dropped.keys() - settled if _short(k) in words)
                settled.update(keys)
                names = [dropped[key] for key in keys if _short(key) not in used]
                if names and not _TIDYING.search(said):
                    yield _candidate(tree, commit, names, as_sentence(said))


def _candidate(tree: Tree, commit: Commit, names: list[str], said: str) -> Candidate:
    # A package's own name, such as `license-checker`, is no objection to it.
    own = re.compile("|".join(re.escape(name.rpartition("/")[2]) for name in names), re.I)
    parts = (part for part in [*paragraphs(commit.explanation)[:3], said] if len(part) < 500)
    why = next((as_sentence(part) for part in parts if _OBJECTION.search(own.sub("", part))), "")
    years = tree.years_since(commit.at)
    told = why if said in why else f"{said} {why}".strip()
    listed = ", ".join(f"`{name}`" for name in names)
    return Candidate(
        f"dependency/{package_key(names[0])}",
        f"Do not add {listed} back as a dependency (dropped in {commit.at[:4]}): {told}",
        # With no reason it comes last, and only while the team may remember one.
        7.0 - years / 2 if why else LEAST_SCORE / 2 if years < 2 else 0,
        commit.evidence,
        [path for path in commit.files if is_manifest(path) and path in tree.texts],
        when="when adding a dependency",
        rules=[{"kind": "forbid_dependency", "value": name} for name in names[:RULES_PER_MEMORY]],
    )


def _dropped(blobs: Blobs, commit: Commit) -> dict[str, str]:
    before, after = dict[str, str](), dict[str, str]()
    for path in commit.files:
        if is_manifest(path) and is_product(path) and path.isprintable():
            before |= _declared(path, read_text(blobs, f"{commit.id}^:{path}"))
            after |= _declared(path, read_text(blobs, f"{commit.id}:{path}"))
    return {key: name for key, name in before.items() if key not in after}


def _declared(path: str, text: str) -> dict[str, str]:
    """Return each package's name, by its key."""
    lines = declarations(path, Hunk.adding(_NOT_DEPENDED_ON.sub("", text)), "+")
    return {package_key(name): name for _, _, names in lines for name in sorted(names)}


def _used(tree: Tree) -> set[str]:
    """A package may still be imported, or installed by a script, though no manifest names it."""
    texts = (text for path, text in tree.texts.items() if not is_prose(path))
    uses = {use for text in texts for use in _USE.findall(text)}
    return {package_key(name) for use in uses for name in packages_in(use, "")}


def _short(key: str) -> str:
    """People call `example.com/team/yaml/v2` just `yaml`."""
    return re.sub(r"[/-]v\d+$", "", key).rpartition("/")[2]
