"""Draws candidates from history: reverts with a reason, and changes that explain a decision."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from teamlore.local.candidates.candidate import LEAST_SCORE, Candidate, Evidence, quotation
from teamlore.local.candidates.changelog import Entry
from teamlore.local.candidates.prose import as_sentence, best_passage, cue, points
from teamlore.local.candidates.tree import Tree, is_product, squeezed
from teamlore.local.git import git
from teamlore.local.sources.history import read_commits
from teamlore_core.diffs import parse_diff
from teamlore_core.names import is_bot
from teamlore_core.privacy import without_private
from teamlore_core.text import clip

# Of each kind, only this many have their diff read.
_FINALISTS = 120
SWEEPING_FILES = 25
_DIFF = ("diff-tree", "-r", "--patch", "--find-renames", "--unified=0", "--no-ext-diff")
_NUMBER = re.compile(r"(?:#|/pull/|:pr:`)(\d{1,7})\b")
_LABELS = re.compile(
    r"^(?:\[[^\[\]]*+\]\s*+|(?:fix|feat|chore|perf|refactor|deps|\*)!?: )++"
    r"| ?\(#\d++\)"
)
_REVERT = re.compile(r"(?i)(?:\w+(?:\([^()]*\))?!?: )?revert(?:s|ed|ing)?\b(?!\W*revert)")
_REVERTED = re.compile(r"(?i)This reverts (?:commit )?([0-9a-f]{7,64})\b[.,]?")
# Such a reason is about where or when a change landed, and says nothing against the change.
_LOGISTICS = cue(r"merg(?:e[ds]?|ing)|master|CI|git revert|cherry.?pick\w*|release[ds]?")
_STEP = re.compile(r"^\* .*+$(?!\n.)", re.MULTILINE)
_CHOICE = re.compile(
    r"(?i)(?:^|: )(?:use|switch|replace|prefer|stop|drop|avoid|never|always|do not|don't|keep|pin"
    r"|prevent|deprecate|require|disable|disallow|forbid|reject)\b"
    r"|\b(?:instead of|rather than|in favou?r of|on demand|lazily|by default|no longer)\b"
)
_FIX = re.compile(r"(?i)\b(?:bug|fix)")
_STORY = re.compile(r"(?i)\b(?:was|were|previously)\b")
_CHORE = re.compile(
    r"(?i)^(?:tests?|docs?|ci|style|wip|fixup|squash|bump|release|merge|re(?:vert|apply))\b"
)


@dataclass(frozen=True)
class Commit:
    """`entries` are those of a changelog that cite the same pull request."""

    id: str
    at: str
    message: str
    files: list[str]
    entries: list[Entry]

    @property
    def subject(self) -> str:
        return clip(_LABELS.sub("", clip(self.message.partition("\n")[0], 300)), 200)

    @property
    def evidence(self) -> list[Evidence]:
        own = quotation("commit", self.id, self.message, self.at)
        return [own, *(entry.evidence for entry in self.entries)]

    @property
    def explanation(self) -> str:
        body = _REVERTED.sub("", self.message.partition("\n")[2])
        # A squashed branch lists the subjects of its commits, which are steps and not reasons.
        return "\n\n".join([*(entry.plain for entry in self.entries), _STEP.sub("", body)])


def read_history(tree: Tree, since: str | None, entries: list[Entry]) -> list[Commit]:
    """Return people's commits, newest first."""
    citing = defaultdict(list)
    for entry in entries:
        for number in set(_NUMBER.findall(entry.text)):
            citing[number].append(entry)
    commits = []
    for each in reversed(read_commits(tree.root, tree.tip, None, since)):
        message = without_private(each["message"])
        numbers = _NUMBER.findall(message.partition("\n")[0])
        cited = [entry for number in numbers[:3] for entry in citing.get(number, [])[:2]]
        if not is_bot(each["author"] or ""):
            commits.append(Commit(each["ref"], each["at"], message, each["files"], cited))
    return commits


def revert_candidates(tree: Tree, commits: list[Commit]) -> Iterator[Candidate]:
    by_id = {commit.id[:7]: commit for commit in commits}
    newest = {commit.subject: commit for commit in reversed(commits)}
    reverts = (each for each in commits if _REVERT.match(each.subject))
    explained = [(each, reason) for each in reverts if (reason := best_passage(each.explanation))]
    for commit, reason in explained[:_FINALISTS]:
        named = _REVERTED.search(commit.message)
        original = by_id.get(named[1][:7]) if named else None
        is_back = original is not None and newest[original.subject] is not original
        if is_back or _LOGISTICS.search(reason.text):
            continue
        if (files := _files_if_intact(tree, commit, least=0.3)) is not None:
            # Its own subject is not reworded: "Revert to X" says that X stays.
            tried = original and f"“{original.subject.rstrip('.')}” was tried and reverted."
            yield Candidate(
                f"revert/{commit.id}",
                f"Dead end: {tried or as_sentence(commit.subject)} {reason.text}",
                4.5 + reason.score / 2 - tree.years_since(commit.at) / 3,
                commit.evidence + (original.evidence if original else []),
                files,
            )


def decision_candidates(tree: Tree, commits: list[Commit]) -> Iterator[Candidate]:
    explained = []
    for commit in commits:
        subject = commit.subject
        is_focused = len(commit.files) <= SWEEPING_FILES and not _CHORE.match(subject)
        if is_focused and (reason := best_passage(commit.explanation)):
            # Most messages explain a bug, which is of no more use once it is fixed.
            is_fix = bool(_FIX.search(commit.message, 0, 80) or _STORY.search(reason.text))
            choice = (0.5 if _CHOICE.search(subject) else -1.5) - is_fix + min(0, points(subject))
            age = min(1.0, tree.years_since(commit.at) / 10)
            explained.append((0.7 * reason.score + choice - age, commit, reason))
    for score, commit, reason in heapq.nlargest(_FINALISTS, explained, key=lambda each: each[0]):
        if score >= LEAST_SCORE and (files := _files_if_intact(tree, commit, least=0.7)):
            decided = f"Decided for {files[0]} in {commit.at[:4]}: {as_sentence(commit.subject)}"
            content = f"{decided} {reason.text}"
            yield Candidate(f"commit/{commit.id}", content, score, commit.evidence, files)


def _files_if_intact(tree: Tree, commit: Commit, least: float) -> list[str] | None:
    """Return its files that remain, the most changed first, or None if later history undid it.

    At `least` that share of the lines that it added must remain, and most that it removed be gone.
    """
    # Where a shallow clone ends there is no parent, and so no diff.
    diff = parse_diff(git(tree.root, *_DIFF, f"{commit.id}^", commit.id, "--") or "")
    files = [file for file in diff if is_product(file.path)]
    plus, minus = (squeezed(line for file in files for line in file.signed(s)) for s in "+-")
    added, removed = plus - minus, minus - plus
    is_gone = len(added & tree.lines) < least * len(added)
    if is_gone or len(removed & tree.lines) > len(removed) / 2 or not (added or removed):
        return None
    files.sort(key=lambda file: ("test" in file.path, -sum(len(h.lines) for h in file.hunks)))
    return [file.path for file in files if file.path in tree.texts]
