"""What redaction misses, and what it masks for nothing, beside the rules of gitleaks.

    python -m bench.redaction GITLEAKS_TOML FOLDER...

The folders hold prose or code without real secrets, so each line that is masked in them counts as a
false mask. `--show` prints those lines, and the misses.
"""

import argparse
import math
import random
import re
import time
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench.passwords import samples
from teamlore_core.redaction import redact_credentials

_SUFFIXES = (".md", ".rst", ".adoc", ".txt", ".json", ".jsonl", ".py", ".toml", ".yaml", ".ts")
_LARGEST_FILE = 1_000_000
_SECRETS_PER_RULE = 10


class Rule:
    """A rule of gitleaks: its pattern, keywords and least entropy, without its allow lists."""

    def __init__(self, entry: dict) -> None:
        self.id, self._entry = entry["id"], entry
        source = entry["regex"].replace(r"\z", r"\Z").replace("[[:alnum:]]", "[a-zA-Z0-9]")
        with warnings.catch_warnings(action="ignore"):
            flags = re.ASCII | (re.IGNORECASE if "(?i)" in source else 0)
            self.pattern = re.compile(source.replace("(?i)", ""), flags)

    def secrets_in(self, text: str) -> list[str]:
        lower = text.lower()
        if not any(word in lower for word in self._entry.get("keywords", [""])):
            return []
        found = (next(filter(None, each.groups()), each[0]) for each in self.pattern.finditer(text))
        return [each for each in found if _entropy(each) > self._entry.get("entropy", 0)]


def _entropy(text: str) -> float:
    return -sum(n / len(text) * math.log2(n / len(text)) for n in Counter(text).values())


def generated_passwords(rules: list[Rule], seed: int, rounds: int, show: bool) -> None:
    leaked = unseen = total = 0
    for sample in samples(seed, rounds):
        total += 1
        unseen += not any(rule.secrets_in(sample.text) for rule in rules)
        if sample.leaks_in(masked := redact_credentials(sample.text)):
            leaked += 1
            if show:
                print("  leaked:", repr(masked))
    print(
        f"{total} generated passwords: {leaked} leak; gitleaks's rules report nothing in {unseen}"
    )


def scanners_secrets(rules: list[Rule], seed: int, show: bool) -> None:
    """Try what each rule calls a secret, under a key and in a sentence, where the rule fires."""
    chance = random.Random(seed)
    tried, missed = Counter[str](), Counter[str]()
    for rule in rules:
        key = rule.id.upper().replace("-", "_")
        secrets = [_strings_for(rule, chance) for _ in range(_SECRETS_PER_RULE)]
        for place, form in (("under a key", f'{key}="{{}}"'), ("in a sentence", "Use {} for it.")):
            texts = {form.format(each): each for each in secrets if each}
            seen = [text for text, secret in texts.items() if secret in rule.secrets_in(text)]
            tried[place] += bool(seen)
            if any(texts[text][-12:] in redact_credentials(text) for text in seen):
                missed[place] += 1
                if show:
                    print(f"  missed {place}:", rule.id)
    for place, count in tried.items():
        print(f"{count} rules fire {place}: all samples are masked for {count - missed[place]}")


def _strings_for(rule: Rule, chance: random.Random) -> str | None:
    """Return the secret within a random string that the rule's pattern matches."""
    text = "".join(_sample(re._parser.parse(rule.pattern.pattern), chance))
    return next(iter(rule.secrets_in(text)), None)


def _sample(parsed: list, chance: random.Random) -> Iterator[str]:
    for operation, argument in parsed:
        name = str(operation)
        if name == "LITERAL":
            yield chr(argument)
        elif name == "BRANCH":
            yield from _sample(chance.choice(argument[1]), chance)
        elif name == "SUBPATTERN":
            yield from _sample(argument[3], chance)
        elif name.endswith("_REPEAT"):
            least, most, inner = argument
            for _ in range(chance.randint(least, min(most, least + 20) if least else 0)):
                yield from _sample(inner, chance)
        elif name != "AT":
            one = re._compiler.compile(re._parser.SubPattern(parsed.state, [(operation, argument)]))
            yield chance.choice([char for char in map(chr, range(9, 127)) if one.match(char)])


def false_masks(folder: Path, show: bool) -> None:
    lines = masked = chars = 0
    seconds = 0.0
    for file in sorted(folder.rglob("*")):
        if (
            file.suffix not in _SUFFIXES
            or not file.is_file()
            or file.stat().st_size > _LARGEST_FILE
        ):
            continue
        text = file.read_text("utf-8", "replace")
        began = time.process_time()
        safe = redact_credentials(text)
        seconds += time.process_time() - began
        lines, chars = lines + text.count("\n"), chars + len(text)
        before, after = text.split("\n"), safe.split("\n")
        changed = set(after) - set(before)
        masked += sum(line in changed for line in after)
        for line in (set(before) - set(after)) if show else ():
            print(f"  {file.name}: {_around_change(line)}")
    print(f"{folder}: {masked} of {lines} lines masked, at {chars / seconds / 1e6:.1f} MB/s")


def _around_change(line: str) -> str:
    at = max(0, redact_credentials(line).find("[REDACTED_"))
    return line[max(0, at - 60) : at + 80].strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", type=Path, help="config/gitleaks.toml of gitleaks")
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--show", action="store_true")
    asked = parser.parse_args()
    entries = tomllib.loads(asked.rules.read_text("utf-8"))["rules"]
    rules = [Rule(entry) for entry in entries if "regex" in entry and "path" not in entry]
    generated_passwords(rules, asked.seed, asked.rounds, asked.show)
    scanners_secrets(rules, asked.seed, asked.show)
    for folder in asked.folders:
        false_masks(folder, asked.show)


if __name__ == "__main__":
    main()
