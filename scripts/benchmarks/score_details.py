"""Scores each set without a collar, and counts the brief replies that go to the right person.

score_details.py BINARY SETS RESULTS...
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

SETS = ["real", "talks", "worn", "magazine", "field", "moods", "broadcast", "meeting", "phone", "count", "short"]
SETS += ["interview"]
# A reply is a turn of at most so many seconds that nobody talks over.
BRIEF = 1.5
Turn = tuple[float, float, str]


def turns(path: Path) -> list[Turn]:
    return [
        (float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in map(str.split, path.read_text().splitlines())
    ]


def shared(a: Turn, b: Turn) -> float:
    return max(0, min(a[1], b[1]) - max(a[0], b[0]))


def replies(truth: list[Turn], found: list[Turn]) -> list[bool]:
    """Whether most of each has the label of its speaker. People and labels are paired by their time together."""
    together: Counter[tuple[str, str]] = Counter()
    for a, b in ((a, b) for a in truth for b in found if a[0] < b[1] and b[0] < a[1]):
        together[a[2], b[2]] += round(1000 * shared(a, b))
    labels: dict[str, str] = {}
    for (person, label), _ in together.most_common():
        if person not in labels and label not in labels.values():
            labels[person] = label
    brief = [a for a in truth if a[1] - a[0] <= BRIEF and sum(shared(a, b) > 0 for b in truth) == 1]
    return [2 * sum(shared(a, b) for b in found if b[2] == labels.get(a[2])) > a[1] - a[0] for a in brief]


def main(binary: str, sets: Path, results: Path) -> None:
    rates, right = [], []
    for name in SETS:
        words: list[str | Path] = [binary, "score", "--ref", sets / name, "--hyp", results / name, "--collar", "0"]
        rates.append(100 * json.loads(subprocess.check_output([*words, "--format", "json"]))["total"]["der"])
        right += [
            own
            for path in (sets / name).glob("*.rttm")
            for own in replies(turns(path), turns(results / name / path.name))
        ]
    print(results.name, *(f"{name} {rate:.1f}" for name, rate in zip(SETS, rates, strict=True)), sep="   ")
    print(f"Mean {sum(rates) / len(rates):.1f}. Of {len(right)} brief replies, {sum(right) / len(right):.0%} are right")


if __name__ == "__main__":
    for folder in sys.argv[3:]:
        main(sys.argv[1], Path(sys.argv[2]), Path(folder))
