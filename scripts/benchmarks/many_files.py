"""Time and memory of a batch of short files: on one thread and on two, and a rerun with nothing to do.

many_files.py BINARY [FILES]
"""

import sys
import tempfile
import wave
from pathlib import Path

from speed import run

SAMPLE = Path(__file__).resolve().parents[2] / "fixtures/conversation.wav"
SECONDS, DISTINCT = 10, 40


def make_corpus(folder: Path, count: int) -> None:
    """Links to a few clips of the sample, in a hundred folders."""
    with wave.open(str(SAMPLE)) as sample:
        for index in range(count):
            path = folder / f"{index % 100}/{index}.wav"
            path.parent.mkdir(parents=True, exist_ok=True)
            if index >= DISTINCT:
                path.hardlink_to(folder / f"{index % DISTINCT}/{index % DISTINCT}.wav")
                continue
            sample.setpos(index * sample.getframerate())
            with wave.open(str(path), "wb") as clip:
                clip.setparams(sample.getparams())
                clip.writeframes(sample.readframes(SECONDS * sample.getframerate()))


def main(binary: str, files: str = "10000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        make_corpus(Path(folder, "all"), int(files))
        make_corpus(Path(folder, "tenth"), int(files) // 10)
        runs = [("tenth", "a", 2), ("all", "b", 1), ("all", "c", 2), ("all", "c", 2)]
        commands = ([binary, "diarize", f"{folder}/{c}", "-o", f"{folder}/{o}", "-q", f"-j{j}"] for c, o, j in runs)
        tenth, one, two, again = map(run, commands)
        single = min(run([binary, "diarize", f"{folder}/all/0/0.wav", "-j1"]).cpu for _ in range(20))
    print(f"{files} files of {SECONDS} s: {one.wall:.1f} s on one thread; two are {one.wall / two.wall:.2f} x as fast")
    print(f"on one thread that is {int(files) * SECONDS / one.cpu:.0f} x real time")
    print(f"peak memory: {two.megabytes:.0f} MB, and {tenth.megabytes:.0f} MB for a tenth of the files")
    print(f"a process for each file would take {single * int(files) / one.cpu:.1f} x the time")
    print(f"a rerun takes {again.wall / two.wall:.1%} of the time")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
