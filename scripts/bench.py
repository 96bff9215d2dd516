"""Speed and peak memory of the whole job on one long file, beside the baseline in the same run.

bench.py BINARY FILE.wav BASELINE.py
"""

import os
import subprocess
import sys
import time
import wave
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


def main(binary: str, audio: str, baseline: str) -> None:
    with wave.open(audio) as header:
        seconds = header.getnframes() / header.getframerate()
    base_speed = float(subprocess.check_output([sys.executable, baseline, audio], text=True).split()[0])
    cores = os.cpu_count() or 1
    print(f"{seconds / 60:.0f} minutes of audio, best of {REPEATS}; the baseline runs at {base_speed:.0f} x real time")
    print(f"{'criterion':10}{'x real time':>12}{'x baseline':>12}{'peak MB':>9}{f'gain on {cores} cores':>19}")
    for criterion in ("elbo", "bic"):
        command = [binary, "diarize", audio, "--criterion", criterion, "--jobs"]
        alone, together = ([run([*command, str(jobs)]) for _ in range(REPEATS)] for jobs in (1, cores))
        speed, memory = seconds / min(c.cpu for c in alone), max(c.megabytes for c in alone + together)
        gain = min(c.wall for c in alone) / min(c.wall for c in together)
        print(f"{criterion:10}{speed:12.0f}{speed / base_speed:12.2f}{memory:9.0f}{gain:19.2f}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
