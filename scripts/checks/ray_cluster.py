"""Runs the Ray example on a local cluster of two workers, ends one midway, and compares with the command line.

ray_cluster.py BINARY      needs the package whospoke, and ray[data]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The cluster stays on the loopback address, and reports to nobody.
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

import pyarrow.parquet  # noqa: E402
from ray.cluster_utils import Cluster  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
COPIES = 200


def run(corpus: Path, output: Path) -> None:
    cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 0, "include_dashboard": False})
    try:
        workers = [cluster.add_node(num_cpus=1) for _ in range(2)]
        command: list[str | Path] = [sys.executable, ROOT / "examples/ray_corpus.py", corpus, "-o", output]
        driver = subprocess.Popen(command, env=os.environ | {"RAY_ADDRESS": cluster.address})
        while driver.poll() is None and not any(output.glob("*.parquet")):
            time.sleep(0.05)
        cluster.remove_node(workers[0], allow_graceful=False)
        written = len(list(output.glob("*.parquet")))
        if driver.wait(timeout=600) or written == len(list(output.glob("*.parquet"))):
            sys.exit("The example failed, or had finished before its worker was ended.")
    finally:
        cluster.shutdown()


def main(binary: str) -> None:
    sample = ROOT / "fixtures/conversation.wav"
    turns = json.loads(subprocess.check_output([binary, "diarize", sample, "--format", "json"]))["turns"]
    with tempfile.TemporaryDirectory() as work:
        # Without this file, Ray asks the clouds' metadata addresses where it runs, even when it reports nothing.
        Path(work, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        os.environ["HOME"] = work
        (corpus := Path(work, "corpus")).mkdir()
        for copy in range(COPIES):
            (corpus / f"{copy:03}.wav").symlink_to(sample)
        (corpus / "bad.wav").write_text("This is no audio.")
        run(corpus, Path(work, "output"))
        *good, bad = sorted(pyarrow.parquet.read_table(Path(work, "output")).to_pylist(), key=lambda row: row["path"])
    rounded = [[turn | {"confidence": round(turn["confidence"], 3)} for turn in row["turns"]] for row in good]
    if rounded != [turns] * COPIES or len({row["path"] for row in good}) != COPIES or "bad.wav" not in bad["error"]:
        sys.exit("The table differs from the command line's results.")
    print(f"After one of two workers was ended, {COPIES} rows have the command line's turns, and one has its error.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
