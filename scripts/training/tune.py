"""Fits the constants beside the weights by CMA-ES, and reports on the recordings that it left out.

    tune.py JUDGE WORK STAGE... --seeds SETS... --left-out SETS [--model CAMPPLUS.onnx | --voices DIR]

JUDGE is examples/tune.rs, built. Each SETS is a folder that prepare.py wrote. A STAGE is a name, and after a colon its
generations. Each starts from the stored constants, and writes its mean over them after every generation, so it can be
stopped and run again.

    speech, overlap, clusters, count   the constants of that name in ranges.py
    unheard                            the cost of a speaker who is hardly heard, where the count is given
    report                             no search, but the figures
    opinion                            with --model, the constants of --accurate
    live                               with --voices, a folder of single speakers, the constants of `listen`
"""

import argparse
import json
import subprocess
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import cma
import numpy as np
import ranges
from cases import REAL, Case, gather, newcomers
from numpy.typing import NDArray
from ranges import Ranges

STORED = Path(__file__).resolve().parents[2] / "src/frontend/tuning.json"
Tuning = dict[str, dict[str, float]]
Vector = NDArray[np.float64]

# A set's loss is ln(DER + DER_FLOOR), so that a point counts for more where there are few, plus its Brier score.
DER_FLOOR, BRIER_WEIGHT = 3.0, 0.5
# Real speech, and what is made of it, counts for more than the simulations.
WEIGHTS = defaultdict(lambda: 1.0, real=4.0, talks=3.0, worn=2.0, hour=0.6, repeated=0.5)
# To split one person costs users more than to miss a brief one, and only these sets show it.
WEIGHTS.update(moods=3.0, interview=2.0, alone=3.0)
# For the share of the counts that a change which nobody can hear moves.
MOVED_WEIGHT = 0.4
# A stream's errors lie in finding each newcomer, which the sets of many speakers show best.
LIVE_WEIGHTS = {"real": 2, "talks": 1, "field": 1, "broadcast": 1, "meeting": 0.5, "phone": 1.5, "count": 2.5}
LIVE_WEIGHTS |= {"newcomer": 2}
# A second opinion must not cost what the default gets right, and it merges people who share a noise or a channel.
OPINION_WEIGHTS = WEIGHTS | {"moods": 1.5, "interview": 3.0, "magazine": 4.0, "field": 3.0}
HARD = [*REAL, "worn", "field", "moods"]
UNHEARD_COSTS = [0.5, 1, 2, 4, 8, 16]


@dataclass
class Verdict:
    case: Case
    speech: float
    errors: list[float]
    posterior: dict[int, float]

    @property
    def count(self) -> int:
        return max(self.posterior, key=self.posterior.__getitem__)

    @property
    def brier(self) -> float:
        """Over all counts, from 0 to 1."""
        right = self.posterior.get(self.case.speakers, 0)
        return (sum(chance**2 for chance in self.posterior.values()) - 2 * right + 1) / 2


Loss = Callable[[dict[str, list[Verdict]]], float]


class Judge:
    def __init__(self, command: list[str], cases: list[Case]) -> None:
        self.cases, self.same_clusters = cases, False
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        print(json.dumps([asdict(case) for case in cases]), file=self.process.stdin, flush=True)

    def ask(
        self, tuning: Tuning, chosen: list[int], fast_overlap: bool, told: bool = False
    ) -> dict[str, list[Verdict]]:
        """The verdicts by set. If `told`, the diarizer is given each true count."""
        cases = [(i, self.cases[i].speakers if told else None) for i in chosen]
        trial = {"tuning": tuning, "fast_overlap": fast_overlap, "same_clusters": self.same_clusters, "cases": cases}
        print(json.dumps(trial), file=self.process.stdin, flush=True)
        assert self.process.stdout
        rows, groups = json.loads(self.process.stdout.readline()), defaultdict(list)
        for i, row in zip(chosen, rows, strict=True):
            case = self.cases[i]
            groups[case.group].append(Verdict(case, row["speech"], row["errors"], dict(row["posterior"])))
        return groups


def error_rates(verdicts: list[Verdict]) -> Vector:
    """Missed speech, false alarm and confusion, in percent."""
    return np.asarray(100 * np.sum([v.errors for v in verdicts], 0) / sum(v.speech for v in verdicts))


def loss(groups: dict[str, list[Verdict]], weights: dict[str, float] = WEIGHTS) -> float:
    own = [
        np.log(error_rates(v).sum() + DER_FLOOR) + BRIER_WEIGHT * np.mean([x.brier for x in v]) for v in groups.values()
    ]
    return float(np.average(own, weights=[weights[group] for group in groups]))


def moved(verdicts: list[Verdict]) -> float:
    """The share of the perturbed copies whose count is not that of their original."""
    clean = {Path(v.case.audio).stem: v.count for v in verdicts if v.case.version == "clean"}
    copies = [v.count != clean[Path(v.case.audio).stem] for v in verdicts if v.case.version != "clean"]
    return float(np.mean(copies or [False]))


def count_loss(groups: dict[str, list[Verdict]]) -> float:
    return loss(groups) + MOVED_WEIGHT * moved(groups["real"])


def detection_loss(groups: dict[str, list[Verdict]]) -> float:
    """With a fixed confusion, since a count that flips would drown the small effects of these constants."""
    own = [np.log(error_rates(verdicts)[:2].sum() + 2 * DER_FLOOR) for verdicts in groups.values()]
    return float(np.average(own, weights=[WEIGHTS[group] for group in groups]))


class Space:
    """The searched constants as a point in the unit cube."""

    def __init__(self, ranges: Ranges) -> None:
        self.names = [(part, name) for part, own in ranges.items() for name in own]
        ends = np.array([ranges[part][name] for part, name in self.names], "f8").T
        self.logarithmic = ends[0] > 0
        self.low, self.high = map(self._warped, ends)

    def _warped(self, values: Vector) -> Vector:
        return np.asarray(np.log(values, values.copy(), where=self.logarithmic))

    def point(self, tuning: Tuning) -> Vector:
        values = self._warped(np.array([tuning[part][name] for part, name in self.names], "f8"))
        return np.clip((values - self.low) / (self.high - self.low), 0, 1)

    def tuning(self, point: Vector, rest: Tuning) -> Tuning:
        values, tuning = self.low + point * (self.high - self.low), {part: dict(own) for part, own in rest.items()}
        for (part, name), value in zip(self.names, np.where(self.logarithmic, np.exp(values), values), strict=True):
            tuning[part][name] = float(f"{value:.3g}")
        return tuning


def sample(cases: list[Case], rng: np.random.Generator, whole: str | None) -> list[int]:
    """One version of each set but the `whole` one. A new sample for each generation keeps a file's luck out."""
    versions: dict[str, set[str]] = defaultdict(set)
    for case in cases:
        versions[case.group] |= set() if case.left_out else {case.version}
    drawn = {group: rng.choice(sorted(own)) for group, own in versions.items() if own}
    kept = [(i, case) for i, case in enumerate(cases) if not case.left_out]
    return [i for i, case in kept if case.group == whole or case.version == drawn[case.group]]


def stored() -> Tuning:
    tuning: Tuning = json.loads(STORED.read_text())
    return tuning


def store(tuning: Tuning) -> None:
    STORED.write_text(json.dumps(tuning, indent=2) + "\n")


def search(judge: Judge, space: Space, goal: Loss, generations: int, spread: float) -> None:
    fast_overlap = ("overlap", "bias") in space.names
    start, rng = stored(), np.random.default_rng(0)
    strategy = cma.CMAEvolutionStrategy(space.point(start), spread, {"bounds": [0, 1], "seed": 1, "verbose": -9})
    means = []
    for generation in range(generations):
        chosen, points = sample(judge.cases, rng, "real" if goal is count_loss else None), strategy.ask()
        losses = [goal(judge.ask(space.tuning(point, start), chosen, fast_overlap)) for point in points]
        strategy.tell(points, losses)
        # The mean wanders along flat directions, so the later ones are averaged.
        means.append(strategy.result.xfavorite)
        tuning = space.tuning(np.mean(means[len(means) * 2 // 3 :], 0), start)
        store(stored() | {part: tuning[part] for part, _ in space.names})
        print(f"generation {generation + 1}: median loss {np.median(losses):.4f}", flush=True)


def scan_unheard(judge: Judge, part: str) -> None:
    """The highest cost that is as good as the best within a hundredth, so that a count that is given still splits."""
    chosen = [i for i, case in enumerate(judge.cases) if not case.left_out]
    trials = [stored() | {part: stored()[part] | {"unheard_cost": cost}} for cost in UNHEARD_COSTS]
    losses = np.array([loss(judge.ask(tuning, chosen, False, told=True)) for tuning in trials])
    print(dict(zip(UNHEARD_COSTS, losses.round(4).tolist(), strict=True)), flush=True)
    store(trials[np.flatnonzero(losses < losses.min() + 0.01)[-1]])


def report(judge: Judge, left_out: bool) -> None:
    tuning = stored()
    chosen = [i for i, case in enumerate(judge.cases) if case.left_out == left_out]
    groups, fast, told = (judge.ask(tuning, chosen, *flags) for flags in [(False,), (True,), (False, True)])
    print(f"{'Left out' if left_out else 'Tuned on'}: loss {loss(groups):.4f}")
    print("set          DER   miss  false  confused  exact  too many  Brier  DER with fast overlap, the true count")
    for group, verdicts in groups.items():
        rates, surplus = error_rates(verdicts), np.array([v.count - v.case.speakers for v in verdicts])
        print(
            f"{group:10}{rates.sum():6.1f}{rates[0]:7.1f}{rates[1]:7.1f}{rates[2]:10.1f}{np.mean(surplus == 0):7.0%}"
            f"{np.mean(surplus > 0):10.0%}{np.mean([v.brier for v in verdicts]):7.2f}"
            f"{error_rates(fast[group]).sum():7.1f}{error_rates(told[group]).sum():7.1f}"
        )
    sure = [v for group in HARD for v in groups[group] if v.posterior[v.count] >= 0.8]
    right, given = sum(v.count == v.case.speakers for v in sure), sum(len(groups[group]) for group in HARD)
    print(f"{', '.join(HARD)}: {len(sure)} of {given} counts are given 0.8 or more, and {right} of those are right")
    for group in REAL:
        print(f"{group}: perturbations move {moved(groups[group]):.0%} of the counts")


def run(judge: Judge, stage: str, spread: float, has_model: bool) -> None:
    name, _, generations = stage.partition(":")
    judge.same_clusters = name not in ("speech", "clusters")
    goals: dict[str, Loss] = {"speech": detection_loss, "overlap": detection_loss, "count": count_loss}
    goals["live"] = lambda groups: loss(groups, LIVE_WEIGHTS)
    goals["opinion"] = lambda groups: loss(groups, OPINION_WEIGHTS)
    if name == "report":
        report(judge, left_out=False)
        report(judge, left_out=True)
    elif name == "unheard":
        scan_unheard(judge, "opinion_count" if has_model else "count")
    else:
        search(judge, Space(getattr(ranges, name.upper())), goals.get(name, loss), int(generations), spread)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("judge")
    parser.add_argument("work", type=Path, help="a folder for perturbed copies")
    parser.add_argument("stages", nargs="+")
    parser.add_argument("--seeds", type=Path, nargs="+", required=True)
    parser.add_argument("--left-out", type=Path, required=True)
    parser.add_argument("--spread", type=float, default=0.08, help="the first step, as a share of each range")
    parser.add_argument("--model")
    parser.add_argument("--voices", type=Path)
    args = parser.parse_args()
    cases = gather(args.seeds, args.left_out, args.work)
    if args.voices:
        cases = [case for case in cases if case.group in LIVE_WEIGHTS]
        cases += [case for seed in range(4) for case in newcomers(args.voices, args.work, seed, left_out=seed == 0)]
    elif args.model:
        # The model is slow, so it hears the real recordings only as they are.
        cases = [case for case in cases if case.group not in REAL or case.version == "clean"]
    judge = Judge([args.judge, "live" if args.voices else "offline", *filter(None, [args.model])], cases)
    for stage in args.stages:
        run(judge, stage, args.spread, bool(args.model))
