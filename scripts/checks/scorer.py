"""Holds `whospoke score` against NIST's md-eval (DER) and pyannote.metrics (JER) on seeded random timelines.

scorer.py BINARY [CASES]      needs Debian's sctk, and pyannote.metrics
"""

import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import JaccardErrorRate

Turn = tuple[float, float, str]
IDS = ("a", "b")


def timeline(rng: random.Random, speakers: int) -> list[Turn]:
    """Turns that overlap freely, those of one speaker too."""
    starts = [round(rng.uniform(0, 90), 3) for _ in range(rng.randint(12, 30))]
    return [(start, round(start + 0.05 + rng.expovariate(0.3), 3), f"s{rng.randrange(speakers)}") for start in starts]


def annotation(turns: list[Turn]) -> Annotation:
    result = Annotation()
    for track, (start, end, speaker) in enumerate(turns):
        result[Segment(start, end), track] = speaker
    return result


def rttm(recordings: dict[str, list[Turn]]) -> str:
    lines = ((name, turn) for name, turns in recordings.items() for turn in turns)
    return "".join(f"SPEAKER {name} 1 {a} {b - a:.3f} <NA> <NA> {who} <NA> <NA>\n" for name, (a, b, who) in lines)


def marks(rng: random.Random, has_noises: bool) -> str:
    """The other lines of a reference, on a finer grid than the turns, so that no two edges coincide."""
    kinds = [("NOSCORE", "<NA>", 2, 4.0), ("NON-LEX", "laugh", 12 * has_noises, 0.6), ("SEGMENT", "eval", 1, 30.0)]
    lines = []
    for name, (kind, subtype, most, length) in itertools.product(IDS, [*kinds, ("LEXEME", "lex", 60, 0.4)]):
        for _ in range(rng.randint(0, most)):
            times = f"{rng.uniform(0, 110):.6f}* {0.01 + rng.expovariate(1 / length):.6f}"
            lines.append(f"{kind} {name} 1 {times} word {subtype} <NA> <NA>\n")
    return "".join(lines)


def rates(binary: str, folder: Path, collar: float, has_uem: bool, skip: bool) -> tuple[dict[str, float], float]:
    """Ours as fractions, and md-eval's DER in percent."""
    flags = f"--collar {collar}" + " --uem uem" * has_uem + " --skip-overlap" * skip
    command = [binary, *f"score --ref ref --hyp hyp --format json {flags}".split()]
    ours = json.loads(subprocess.check_output(command, cwd=folder))["total"]
    command = (f"sctk md-eval -r ref -s hyp -c {collar}" + " -u uem" * has_uem + " -1" * skip).split()
    report = subprocess.check_output(command, cwd=folder, text=True, stderr=subprocess.DEVNULL)
    return ours, float(re.findall(r"DIARIZATION ERROR = *([\d.]+)", report)[-1])


def differences(binary: str, folder: Path, rng: random.Random) -> list[tuple[float, float]]:
    """In points of DER and of JER, under each protocol."""
    truth, found = ({name: timeline(rng, rng.randint(1, 6)) for name in IDS} for _ in range(2))
    cut = round(rng.uniform(20, 60), 3)
    regions = [(5.0, cut), (cut + 7, 85.0)]
    (folder / "hyp").write_text(rttm(found))
    (folder / "uem").write_text("".join(f"audio/{name}.sph 1 {a} {b:.3f}\n" for name in IDS for a, b in regions))
    gaps = []
    for collar, has_uem, skip in itertools.product((0, 0.25), (False, True), (False, True)):
        # pyannote knows no other lines than the turns, so those bear on the DER alone.
        # md-eval scores a sliver of a noise's margin where that begins just as a scored region does. Collars keep
        # the two apart.
        (folder / "ref").write_text(rttm(truth) + marks(rng, has_noises=collar > 0))
        marked, marked_nist = rates(binary, folder, collar, has_uem, skip)
        (folder / "ref").write_text(rttm(truth))
        ours, nist = rates(binary, folder, collar, has_uem, skip)
        # pyannote's collar is the width of both sides together.
        jaccard = JaccardErrorRate(collar=2 * collar, skip_overlap=skip)
        for name in IDS:
            extent = [(min(turn[0] for turn in truth[name]), max(turn[1] for turn in truth[name]))]
            uem = Timeline([Segment(*region) for region in (regions if has_uem else extent)])
            scored = jaccard.uemify(annotation(truth[name]), annotation(found[name]), uem, 2 * collar, skip, True)[2]
            # It counts a speaker twice where their own lines overlap, so they are joined once the region is known.
            jaccard.collar, jaccard.skip_overlap = 0, False
            jaccard(annotation(truth[name]).support(), annotation(found[name]).support(), uem=scored)
        der = max(abs(100 * ours["der"] - nist), abs(100 * marked["der"] - marked_nist))
        gaps.append((der, 100 * abs(ours["jer"] - abs(jaccard))))
    return gaps


def main(binary: str, cases: str = "10") -> None:
    with tempfile.TemporaryDirectory() as folder:
        runs = (
            differences(str(Path(binary).resolve()), Path(folder), random.Random(seed)) for seed in range(int(cases))
        )
        der, jer = zip(*itertools.chain.from_iterable(runs), strict=True)
    print(f"{len(der)} comparisons: DER within {max(der):.4f} points of md-eval, JER within {max(jer):.4f} of pyannote")
    sys.exit(max(der + jer) > 0.01)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
