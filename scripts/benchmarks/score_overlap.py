"""Precision and recall, by time and without a collar, of the stretches in which two or more speak.

score_overlap.py SETS HYPOTHESES
"""

import sys
from pathlib import Path

from pyannote.core import Annotation, Timeline
from pyannote.database.util import load_rttm, load_uem


def overlap(rttm: Path, uem: Path) -> Timeline:
    turns = load_rttm(rttm)[rttm.stem] if rttm.stat().st_size else Annotation()
    doubled = turns.support().get_overlap()
    return doubled.crop(load_uem(uem)[uem.stem]) if uem.exists() else doubled


def main(sets: str, hypotheses: str) -> None:
    for folder in sorted(path for path in Path(sets).iterdir() if path.is_dir()):
        true = found = both = 0.0
        for reference in folder.glob("*.rttm"):
            uem = reference.with_suffix(".uem")
            truth, guess = overlap(reference, uem), overlap(Path(hypotheses, folder.name, reference.name), uem)
            true, found, both = true + truth.duration(), found + guess.duration(), both + guess.crop(truth).duration()
        rates = f"  precision {100 * both / found:5.1f}  recall {100 * both / true:5.1f}" if true and found else ""
        print(f"{folder.name:10} true {true:6.1f} s  found {found:6.1f} s{rates}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
