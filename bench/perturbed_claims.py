"""How many falsified claims does check_claim flag, and how many true ones?

Takes supported pairs from a gzipped JSON Lines file of {claim, evidence: [{text}], supported, dataset}. Each claim is
checked as it is, and again with a number changed, a name swapped or a negation added. Flagged means a doubtful verdict.
"""

import argparse
import gzip
import json
import random
import re
from collections import defaultdict
from pathlib import Path
from statistics import mean

from deep_tui.checking import check_claim

LONGEST_EVIDENCE = 3000
# These patterns are the bench's own, so that it doesn't only make the changes that the checker can see.
NUMBER = re.compile(r"\b\d+\b")
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*")
AUXILIARY = re.compile(
    r"\b(?:is|are|was|were|can|could|will|would|should|may|must|(?:has|have|had)(?= been))\b(?! not|['’])"
)


def falsify(claim: str, names: list[str], chance: random.Random) -> dict[str, str]:
    """One changed claim for each kind of change that applies."""

    def put(match: re.Match[str], text: str) -> str:
        return claim[: match.start()] + text + claim[match.end() :]

    changed = {}
    if numbers := list(NUMBER.finditer(claim)):
        number = chance.choice(numbers)
        changed["number"] = put(number, str(int(number[0]) + chance.randint(1, 9)).zfill(len(number[0])))
    if own_names := list(NAME.finditer(claim)):
        changed["name"] = put(chance.choice(own_names), chance.choice([name for name in names if name not in claim]))
    if verb := AUXILIARY.search(claim):
        changed["negation"] = put(verb, f"{verb[0]} not")
    return changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    with gzip.open(options.pairs, "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["supported"]]
    chance = random.Random(options.seed)
    chance.shuffle(rows)
    names = sorted({name for row in rows for name in NAME.findall(row["claim"])})

    flags: dict[str, list[bool]] = defaultdict(list)
    for row in rows:
        passages = [item["text"] for item in row["evidence"]]
        changed = falsify(row["claim"], names, chance)
        if not changed or len(" ".join(passages)) > LONGEST_EVIDENCE:
            continue
        kind = min(changed, key=lambda kind: len(flags[f"caught: {kind}"]))
        caught = check_claim(changed[kind], passages).verdict.doubtful
        wrongly_flagged = check_claim(row["claim"], passages).verdict.doubtful
        for measure in ("caught", f"caught: {kind}", *([] if wrongly_flagged else ["caught, if the original passed"])):
            flags[measure].append(caught)
        for measure in ("wrongly flagged", f"wrongly flagged: {row['dataset']}"):
            flags[measure].append(wrongly_flagged)
        if len(flags["caught"]) == options.count:
            break
    for measure, values in sorted(flags.items()):
        if values:
            print(f"{measure:34} {mean(values):6.1%} of {len(values)}")


if __name__ == "__main__":
    main()
