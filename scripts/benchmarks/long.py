"""Time, memory and the count on 10 and 24 hours, and on a recording with 50 speakers.

long.py BINARY HOUR.wav CORPUS      needs the corpus's prepare.py on the path, and ffmpeg
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from speed import run

SPEAKERS, SECONDS_EACH = 50, 24


def record_crowd(corpus: str, folder: str) -> None:
    # Imported here, so that its libraries do not count in the measuring process's memory.
    from prepare import RATE, Studio, decode

    class Crowd(Studio):
        """The evaluation voices are too few, so readers from the training set make up the number."""

        def pick(self, folder: str, count: int = 1) -> list[Path]:
            picked: list[Path] = super().pick(folder, count)
            readers = sorted(self.corpus.glob("voices/train/libri*/1.opus"))
            spare = (path for path in readers if len(decode(path)) > (SECONDS_EACH + 1) * RATE)
            return picked + [next(spare) for _ in range(count - len(picked))]

    studio = Crowd(Path(corpus), Path(folder), [0])
    studio.record("crowd", studio.dialogue(SPEAKERS, SECONDS_EACH, 6, 0.1), snr=28)


def main(binary: str, hour: str, corpus: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        ten, day, crowd, result = (f"{folder}/{name}" for name in ("ten.wav", "day.wav", "crowd.wav", "result.json"))
        for path, times in [(ten, 10), (day, 24)]:
            subprocess.check_call(
                ["ffmpeg", "-v", "error", "-stream_loop", str(times - 1), "-i", hour, "-c", "copy", path]
            )
        # A child's peak memory starts from its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as elsewhere:
            elsewhere.submit(record_crowd, corpus, folder).result()
        print(f"{'':14}{'x the time of one hour':>24}{'peak MB':>9}{'speakers':>10}")
        first = 0.0
        for name, audio in [("one hour", hour), ("ten hours", ten), ("24 hours", day), (f"{SPEAKERS} speakers", crowd)]:
            cost = min(run([binary, "diarize", audio, "-j1", "-o", result]) for _ in range(3))
            first, count = first or cost.cpu, json.loads(Path(result).read_text())["speakers"]
            print(f"{name:14}{cost.cpu / first:24.1f}{cost.megabytes:9.0f}{count:10}")
        plain = run([binary, "diarize", ten, "-j1", "-o", result]).megabytes
        for command in (["report", ten, "-o", f"{folder}/page.html"], ["compare", ten, ten]):
            peak = run([binary, *command, "-j1", "-q"]).megabytes
            print(f"{command[0]} on ten hours: {peak:.0f} MB, {peak / plain:.2f} times diarize")
        subprocess.check_call([binary, "diarize", crowd, "-o", f"{folder}/found.rttm"])
        flags = ["--ref", f"{folder}/crowd.rttm", "--hyp", f"{folder}/found.rttm", "--collar", "0.25"]
        total = json.loads(subprocess.check_output([binary, "score", *flags, "--format", "json"]))["total"]
        print(f"DER with {SPEAKERS} speakers: {total['der']:.1%}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
