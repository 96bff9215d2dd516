"""What `listen` costs beside `diarize`, how soon its lines come through a pipe, and whether a long stream wears it.

live.py BINARY FILE.wav [HOURS]      the file is 16-bit mono, and is played again and again for HOURS (24)
"""

import json
import os
import subprocess
import sys
import threading
import time
import wave
from pathlib import Path

from speed import REPEATS, run

REAL_TIME_SECONDS = 30
PIECE_SECONDS = 0.02


def started(binary: str, rate: int, output: int) -> "subprocess.Popen[bytes]":
    command = [binary, "listen", "--rate", str(rate), "--jobs", "1"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, bufsize=0)


def lateness(binary: str, samples: bytes, rate: int) -> float:
    """The most seconds by which a line follows its `at`."""
    child, size, start = started(binary, rate, subprocess.PIPE), 2 * round(PIECE_SECONDS * rate), time.monotonic()

    def send() -> None:
        assert child.stdin
        for end in range(size, 2 * rate * REAL_TIME_SECONDS, size):
            time.sleep(max(0, start + end / 2 / rate - time.monotonic()))
            child.stdin.write(samples[end - size : end])
        child.stdin.close()

    threading.Thread(target=send).start()
    assert child.stdout
    return float(max(time.monotonic() - start - json.loads(line)["at"] for line in child.stdout))


def wear(binary: str, samples: bytes, rate: int, rounds: int) -> tuple[list[float], float]:
    """The CPU seconds of each round, and the peak megabytes. It needs Linux."""
    child, times = started(binary, rate, subprocess.DEVNULL), [0.0]
    assert child.stdin
    for _ in range(rounds):
        child.stdin.write(samples)
        ticks = Path(f"/proc/{child.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        times.append(sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"))
    peak = Path(f"/proc/{child.pid}/status").read_text().split("VmHWM:")[1].split()[0]
    child.communicate()
    return [after - before for before, after in zip(times, times[1:], strict=False)], int(peak) * 1024 / 1e6


def main(binary: str, audio: str, hours: str = "24") -> None:
    def cost(*flags: str) -> float:
        return min(run([binary, *flags, audio, "--jobs", "1", "--quiet"]).cpu for _ in range(REPEATS))

    whole = cost("diarize")
    for delay in ("1", "2", "30"):
        print(
            f"--delay {delay}: {cost('listen', '--delay', delay) / whole:.2f} times the CPU time of diarize", flush=True
        )
    with wave.open(audio) as file:
        samples, rate = file.readframes(file.getnframes()), file.getframerate()
    print(f"In real time, a line comes at most {lateness(binary, samples, rate):.3f} s after its `at`", flush=True)
    times, peak = wear(binary, samples, rate, round(float(hours) * 3600 * 2 * rate / len(samples)))
    print(
        f"{hours} hours: {peak:.0f} MB, and the last round takes {times[-1] / times[0]:.2f} times as long as the first"
    )


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
