"""How the time and the memory of `label`, `split --full-length` and `mute` grow from one hour to ten.

growth.py BINARY HOUR.wav      needs 25 GB of disk where files cannot have holes
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

WORDS_A_SECOND = 3
FORMATS = ["json", "txt", "docx", "csv --per-word", "eaf", "textgrid", "podcast", "srt --max-line-width 42"]


def write(hour: Path, folder: Path, hours: int) -> None:
    """The audio, turns of three speakers, and a transcript as Whisper writes it."""
    with wave.open(str(hour)) as once, wave.open(str(folder / "talk.wav"), "wb") as whole:
        whole.setparams(once.getparams())
        for _ in range(hours):
            once.rewind()
            while block := once.readframes(1 << 20):
                whole.writeframes(block)
        starts = range(0, hours * once.getnframes() // once.getframerate() - 5, 5)
    (folder / "turns.txt").write_text("".join(f"{at}\t{at + 5}\tS{1 + at // 15 % 3}\n" for at in starts))

    def segment(start: int) -> str:
        times = [start + i / WORDS_A_SECOND for i in range(5 * WORDS_A_SECOND)]
        words = [
            {"word": " words", "start": round(at, 2), "end": round(at + 0.3, 2), "probability": 1 / 3} for at in times
        ]
        return json.dumps({"start": start, "end": start + 5, "text": " words" * len(words), "words": words})

    (folder / "talk.json").write_text(f'{{"segments": [{", ".join(map(segment, starts))}]}}')


def cost(binary: Path, line: str, folder: Path, runs: int) -> tuple[float, float]:
    """The least CPU seconds, and the peak MB."""
    seconds = []
    for _ in range(runs):
        shutil.rmtree(folder / "out", ignore_errors=True)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.check_call(
            ["/usr/bin/time", "-f%M", "-opeak", binary, *line.split(), "-qj1"], cwd=folder, stdout=subprocess.DEVNULL
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(seconds), int((folder / "peak").read_text()) / 1000


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    lines = {f"label talk.json --turns turns.txt -o out/talk --format {own}": 5 for own in FORMATS}
    lines |= {"split talk.wav --turns turns.txt -o out --full-length": 1, "diarize talk.wav -o out/talk.rttm": 1}
    lines |= {"mute talk.wav --speaker S1 -o out/talk.wav": 1}
    costs, sizes = [], []
    for length in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            write(Path(sys.argv[2]), Path(scratch), length)
            sizes.append(Path(scratch, "talk.json").stat().st_size / 1e6)
            costs.append([cost(Path(sys.argv[1]).resolve(), line, Path(scratch), runs) for line, runs in lines.items()])
    print(f"The transcripts have {sizes[0]:.1f} and {sizes[1]:.1f} MB.")
    for command, one, ten in zip(lines, *costs, strict=True):
        print(
            f"{command:85}{ten[0]:6.2f} s, {ten[0] / one[0]:4.1f} times an hour's; {one[1]:4.0f} and {ten[1]:4.0f} MB"
        )
