"""Speed, memory and each stage's share on one long file, beside the baseline in the same run.

speed.py BINARY FILE.wav BASELINE.py CAMPPLUS.onnx      needs ffmpeg, and downloads the overlap model
"""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
import wave
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

REPEATS = 3
# sherpa-onnx takes the same time for each second, and too long for the whole file.
PEER_SECONDS = 300
CODECS = {"MP3": "mp3", "AAC": "m4a", "Opus": "opus"}
WEIGHTS = Path(__file__).parents[2] / "src/frontend"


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


def side_by_side(command: list[str], count: int) -> float:
    """The seconds until so many runs at once have ended."""
    with ThreadPoolExecutor(count) as pool:
        return max(cost.wall for cost in pool.map(run, [command] * count))


def stages(binary: str, audio: str, flags: list[str]) -> dict[str, float]:
    """The least seconds of each stage."""
    runs = [subprocess.check_output([binary, "stages", audio, *flags], text=True) for _ in range(REPEATS)]
    tables = [dict(line.split("\t") for line in text.splitlines()) for text in runs]
    return {stage: min(float(table[stage]) for table in tables) for stage in tables[0]}


def processor() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    else:
        facts = dict(re.findall(r"(?m)^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text()))
        numbers = [f"{key} {facts[key]}" for key in ("cpu family", "model", "CPU part") if key in facts]
        flags = facts.get("flags", facts.get("Features", "")).split()
        vectors = [flag for flag in ("avx512_vnni", "avx_vnni", "avx2", "asimddp", "asimd") if flag in flags]
        return ", ".join([facts.get("model name", platform.machine()), *numbers, *(f"by {own}" for own in vectors[:1])])


def products_a_second(network: str) -> float:
    """The multiplications of a network for each second of audio, if it skips none."""
    header = json.loads((WEIGHTS / network / "weights.bin").read_bytes().split(b"\n")[0])
    total, rows, bands = 0.0, 100.0, 64
    for layer in header["layers"]:
        (taps, height, inputs, outputs), stride = layer["shape"], layer["stride"]
        rows, bands = rows / stride[0], 1 if height == bands else bands // stride[1]
        total += rows * bands * taps * height * inputs * outputs
    return total


def converted(audio: str, target: Path, rate: int) -> str:
    subprocess.check_call(["ffmpeg", "-v", "error", "-i", audio, "-ar", str(rate), "-ac", "2", target])
    return str(target)


def main(binary: str, audio: str, baseline: str, campplus: str) -> None:
    with wave.open(audio) as header:
        seconds = header.getnframes() / header.getframerate()
    cores, tables, speeds = os.cpu_count() or 1, {}, {}
    print(processor())
    print(f"{seconds / 60:.0f} minutes of audio, best of {REPEATS}, in CPU time on one thread")
    print(f"The gain is from {cores} threads, and its limit is what {cores} separate runs get at once.")
    print(f"{'':24}{'x real time':>12}{'baseline':>10}{'x baseline':>12}{'peak MB':>9}{'gain':>7}{'limit':>7}")
    with tempfile.TemporaryDirectory() as folder:
        # Opus has no 44.1 kHz.
        coded = {
            name: converted(audio, Path(folder, f"coded.{suffix}"), 48000 if name == "Opus" else 44100)
            for name, suffix in CODECS.items()
        }
        cases = {
            "default": (audio, []),
            "--overlap=fast": (audio, ["--overlap=fast"]),
            "--criterion bic": (audio, ["--criterion", "bic"]),
            "48 kHz stereo WAV": (converted(audio, Path(folder, "48.wav"), 48000), []),
            **{f"stereo {name}": (path, []) for name, path in coded.items()},
            "--overlap": (audio, ["--overlap"]),
            "--accurate": (audio, ["--accurate", "--embedding-model", campplus]),
        }
        for name, (path, flags) in cases.items():
            # A shared machine's speed drifts, so each row has its own baseline.
            base = float(subprocess.check_output([sys.executable, baseline, audio], text=True).split()[0])
            command = [binary, "diarize", path, *flags, "--quiet", "--jobs"]
            turns = [
                (run([*command, "1"]), run([*command, str(cores)]), side_by_side([*command, "1"], cores))
                for _ in range(REPEATS)
            ]
            alone, together, apart = zip(*turns, strict=True)
            speed, memory = seconds / min(c.cpu for c in alone), max(c.megabytes for c in alone + together)
            wall = min(c.wall for c in alone)
            gains = f"{wall / min(c.wall for c in together):7.2f}{cores * wall / min(apart):7.2f}"
            print(f"{name:24}{speed:12.0f}{base:10.0f}{speed / base:12.2f}{memory:9.0f}{gains}", flush=True)
            tables[name], speeds[name] = stages(binary, path, flags), speed

        start, peer = str(Path(folder, "start.wav")), str(Path(__file__).with_name("peer.py"))
        subprocess.check_call(["ffmpeg", "-v", "error", "-t", str(PEER_SECONDS), "-i", audio, start])
        overlap = subprocess.check_output([binary, "fetch", "overlap"], text=True).strip()
        theirs = min(seconds, PEER_SECONDS) / run([sys.executable, peer, start, overlap, campplus]).cpu
        ratio = speeds["--accurate"] / theirs
        print(f"\nsherpa-onnx runs at {theirs:.1f} times real time, and --accurate {ratio:.0f} times as fast.")

        print("\nWhat a codec adds to the WAV's time, over ffmpeg's time to decode it to 16 kHz mono:")
        for name, path in coded.items():
            ffmpeg = ["ffmpeg", "-v", "error", "-threads", "1", "-i", path]
            ffmpeg += ["-ar", "16000", "-ac", "1", "-f", "null", "-"]
            commands = [*([binary, "diarize", own, "--quiet", "--jobs", "1"] for own in (audio, path)), ffmpeg]
            rounds = [[run(command).cpu for command in commands] for _ in range(REPEATS)]
            plain, ours, theirs = map(min, zip(*rounds, strict=True))
            print(f"{name:24}{(ours - plain) / theirs:12.2f}")

    for network, stage in [("activity", "activity"), ("embedding", "network")]:
        rate = seconds * products_a_second(network) / tables["default"][stage]
        print(f"The {network} network covers {rate / 1e9:.0f} billion products a second.")

    print("\nEach stage's share, in percent:")
    names = max(tables.values(), key=len)
    print(f"{'':22}", *names, sep="  ")
    for name, table in tables.items():
        shares = (f"{100 * table.get(stage, 0) / sum(table.values()):{len(stage)}.0f}" for stage in names)
        print(f"{name:22}", *shares, sep="  ")


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
