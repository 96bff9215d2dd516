"""Speed, memory and each stage's share on one long file, beside the baseline and a bare FFT in the same run.

bench.py BINARY FILE.wav BASELINE.py      needs ffmpeg, and downloads the overlap model
"""

import os
import subprocess
import sys
import tempfile
import time
import wave
from pathlib import Path
from typing import NamedTuple

REPEATS = 3


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def run(command: list[str]) -> Cost:
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, kilobytes * 1024 / 1e6)


def stages(binary: str, audio: str, flags: list[str]) -> dict[str, float]:
    """The least seconds of each stage."""
    runs = [subprocess.check_output([binary, "stages", audio, *flags], text=True) for _ in range(REPEATS)]
    tables = [dict(line.split("\t") for line in text.splitlines()) for text in runs]
    return {stage: min(float(table[stage]) for table in tables) for stage in tables[0]}


def converted(audio: str, target: Path, rate: int) -> str:
    subprocess.check_call(["ffmpeg", "-v", "error", "-i", audio, "-ar", str(rate), "-ac", "2", target])
    return str(target)


def main(binary: str, audio: str, baseline: str) -> None:
    with wave.open(audio) as header:
        seconds = header.getnframes() / header.getframerate()
    cores, tables = os.cpu_count() or 1, {}
    print(f"{seconds / 60:.0f} minutes of audio, best of {REPEATS}, in CPU time on one thread")
    print(f"{'':24}{'x real time':>12}{'baseline':>10}{'x baseline':>12}{'peak MB':>9}{f'gain on {cores} cores':>18}")
    with tempfile.TemporaryDirectory() as folder:
        cases = {
            "default": (audio, []),
            "--overlap=fast": (audio, ["--overlap=fast"]),
            "--criterion bic": (audio, ["--criterion", "bic"]),
            "48 kHz stereo WAV": (converted(audio, Path(folder, "48.wav"), 48000), []),
            "44.1 kHz stereo MP3": (converted(audio, Path(folder, "44.mp3"), 44100), []),
            "--overlap": (audio, ["--overlap"]),
        }
        for name, (path, flags) in cases.items():
            # A shared machine's speed drifts, so each row has its own baseline.
            base = float(subprocess.check_output([sys.executable, baseline, audio], text=True).split()[0])
            command = [binary, "diarize", path, *flags, "--quiet", "--jobs"]
            alone, together = ([run([*command, str(jobs)]) for _ in range(REPEATS)] for jobs in (1, cores))
            speed, memory = seconds / min(c.cpu for c in alone), max(c.megabytes for c in alone + together)
            gain = min(c.wall for c in alone) / min(c.wall for c in together)
            print(f"{name:24}{speed:12.0f}{base:10.0f}{speed / base:12.2f}{memory:9.0f}{gain:18.2f}", flush=True)
            tables[name] = stages(binary, path, flags)

    bare = min(table.pop("bare FFT") for table in tables.values())
    print(f"\nA bare FFT of every frame runs at {seconds / bare:.0f} x real time. Each stage's share, in percent:")
    names = max(tables.values(), key=len)
    print(f"{'':22}", *names, sep="  ")
    for name, table in tables.items():
        shares = (f"{100 * table.get(stage, 0) / sum(table.values()):{len(stage)}.0f}" for stage in names)
        print(f"{name:22}", *shares, sep="  ")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
