"""How often each criterion picks degree 3 for a noisy cubic, as a Markdown table.

degree_study.py BINARY [FLAG ...]       the flags go to `demo polynomial`
"""

import json
import subprocess
import sys
from collections import Counter

import numpy as np

CUBIC = np.polynomial.Polynomial([0.31, 7.99, -25.43, 17.37])
SIZES, SEEDS, NOISE = (10, 30, 100, 1000), 200, 0.3


def choices(command: list[str], size: int, seed: int) -> dict[str, int | None]:
    rng = np.random.default_rng([size, seed])
    rows = "".join(f"{x},{CUBIC(x) + rng.normal(0, NOISE)}\n" for x in rng.random(size))
    output = subprocess.check_output(
        [*command, "--data", "-", "--seed", str(seed), "--format", "json"], input=rows, text=True
    )
    return dict(json.loads(output)["selected"])


def main(binary: str, *flags: str) -> None:
    right: dict[str, Counter[int]] = {}
    for size in SIZES:
        for seed in range(SEEDS):
            for criterion, degree in choices([binary, "demo", "polynomial", *flags], size, seed).items():
                right.setdefault(criterion, Counter())[size] += degree == 3
    print("| Criterion | " + " | ".join(f"N = {size}" for size in SIZES) + " |\n|---|" + "--:|" * len(SIZES))
    for criterion, counts in right.items():
        print(f"| `{criterion}` | " + " | ".join(f"{100 * counts[size] / SEEDS:.1f}" for size in SIZES) + " |")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
