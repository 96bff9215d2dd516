"""Scores names on `series`: with its hosts known, after `link`, and among 100 people who are not in the recordings.

score_names.py BINARY SHARED SETS [FLAG...]      SETS is the folder that prepare.py wrote
"""

import random
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path


def cpu_seconds(*words: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.check_call([*words, "--quiet"], stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def named_share(results: Path) -> float:
    rows = [line.split() for path in results.glob("*.rttm") for line in path.read_text().splitlines()]
    return sum(float(row[4]) for row in rows if not re.fullmatch(r"S\d+", row[7])) / sum(float(row[4]) for row in rows)


def main(binary: str, shared: Path, sets: Path, work: Path, more: list[str]) -> None:
    hosts = sorted((sets / "series-voices").resolve().iterdir())
    strangers = random.Random(0).sample(sorted((shared / "corpus/voices/train").resolve().glob("libri*")), 100)
    for name, samples in {"strangers": strangers, "among": hosts + strangers[len(hosts) :]}.items():
        (work / name).mkdir()
        for sample in samples:
            (work / name / sample.name).symlink_to(sample)

    def run(name: str, command: str, *flags: str | Path) -> float:
        seconds = cpu_seconds(binary, command, sets / "series", *flags, *more, "-o", work / "out" / name)
        score: list[str | Path] = [sys.executable, shared / "tools/score.py", sets, work / "out" / name, "series"]
        figures = re.findall(r"\b(?:DER|linked|named) +[\d.]+", subprocess.check_output(score, text=True))
        print(f"{name:10}", *figures, f"with a name {named_share(work / 'out' / name):.1%}", sep="   ")
        return seconds

    plain = run("plain", "diarize")
    ratio = run("hosts", "diarize", "--voices", sets / "series-voices") / plain
    run("link", "link")
    run("strangers", "diarize", "--voices", work / "strangers")
    run("among 100", "diarize", "--voices", work / "among")
    print(f"With the hosts' samples, the batch takes {ratio:.2f} times the CPU time.")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), Path(folder), sys.argv[4:])
