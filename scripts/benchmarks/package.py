"""What the Python package costs beside NumPy's import and beside the binary, and what a second thread gains.

package.py BINARY FILE
"""

import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import whospoke

REPEATS = 5
IMPORT = "import time, numpy; start = time.perf_counter(); import whospoke; print(time.perf_counter() - start)"


def best(*works: Callable[[], object]) -> list[float]:
    """They take turns, since a shared machine's speed drifts."""

    def timed(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return [min(own) for own in zip(*([timed(work) for work in works] for _ in range(REPEATS)), strict=True)]


def main(binary: str, audio: str) -> None:
    def twice(threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda _: whospoke.diarize(audio, jobs=1), range(2)))

    added = min(float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(REPEATS))
    print(f"The import adds {1000 * added:.0f} ms to NumPy's.")
    call, command = best(lambda: whospoke.diarize(audio), lambda: subprocess.check_output([binary, "diarize", audio]))
    print(f"A call takes {call / command:.2f} times as long as the binary.")
    one, two = best(lambda: twice(1), lambda: twice(2))
    print(f"With jobs=1, two Python threads are {one / two:.2f} times as fast as one.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
