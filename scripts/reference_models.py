"""Stores independent answers for the models: from exact rational arithmetic and from scikit-learn.

reference_models.py         needs scikit-learn
"""

import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
from sklearn.linear_model import BayesianRidge
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC

Matrix = list[list[Fraction]]
Answers = dict[str, object]


def solve(matrix: Matrix, right: list[Fraction]) -> tuple[list[Fraction], Fraction]:
    """The solution and the determinant, by Gauss-Jordan elimination without rounding."""
    rows, determinant = [[*row, value] for row, value in zip(matrix, right, strict=True)], Fraction(1)
    for k in range(len(rows)):
        determinant *= rows[k][k]
        pivot = [value / rows[k][k] for value in rows[k]]
        rows = [
            pivot if i == k else [a - row[k] * b for a, b in zip(row, pivot, strict=True)] for i, row in enumerate(rows)
        ]
    return [row[-1] for row in rows], determinant


def log_evidence(x: list[Fraction], y: list[Fraction], degree: int, alpha: Fraction, beta: Fraction) -> float:
    """The density of y under N(0, ΦΦᵀ/α + I/β)."""
    covariance = [[sum((a * b) ** k for k in range(degree + 1)) / alpha + (a == b) / beta for b in x] for a in x]
    solved, determinant = solve(covariance, y)
    distance = sum(a * b for a, b in zip(y, solved, strict=True))
    return -(len(x) * math.log(math.tau) + math.log(determinant) + float(distance)) / 2


def exact(rng: np.random.Generator) -> Answers:
    x = [Fraction(i / 9) for i in range(10)]
    y = [Fraction(round(math.sin(math.tau * a) + rng.normal(0, 0.3), 3)) for a in x]
    weights, _ = solve([[a**k for k in range(10)] for a in x], y)
    evidence = [log_evidence(x, y, degree, Fraction(0.005), Fraction(11.1)) for degree in range(10)]
    return {
        "ten_x": [*map(float, x)],
        "ten_y": [*map(float, y)],
        "ten_weights": [*map(float, weights)],
        "ten_evidence": evidence,
    }


def type_two(rng: np.random.Generator) -> Answers:
    x = np.linspace(0, 1, 40).round(4)
    y = (np.sin(math.tau * x) + rng.normal(0, 0.3, 40)).round(3)
    flat = dict.fromkeys(("alpha_1", "alpha_2", "lambda_1", "lambda_2"), 0)
    ridge = BayesianRidge(
        max_iter=100_000, tol=1e-13, lambda_init=1e-3, fit_intercept=False, compute_score=True, **flat
    )
    optima = []
    for degree in (1, 3, 5):
        ridge.fit(np.vander(x, degree + 1, increasing=True), y)
        optima.append([degree, ridge.lambda_, ridge.alpha_, ridge.scores_[-1]])
    return {"forty_x": x.tolist(), "forty_y": y.tolist(), "degree_alpha_beta_evidence": optima}


def svm(rng: np.random.Generator) -> Answers:
    """libsvm's intercept is free, but 0 on data mirrored through the origin. A column of ones is then our bias."""
    labels = rng.integers(0, 2, 40) * 2 - 1
    points = (rng.normal(0, 1, (40, 3)) + np.outer(labels, [0.9, -0.4, 0]) + 0.5).round(3)
    signed, optima = np.column_stack([np.ones(40), points]) * labels[:, None], []
    for penalty in (1, 0.03, 0.001):
        machine = SVC(kernel="linear", C=1 / (80 * penalty), tol=1e-10).fit([*signed, *-signed], [1] * 40 + [-1] * 40)
        weights = machine.coef_[0]
        optima.append([penalty, penalty / 2 * weights @ weights + np.maximum(0, 1 - signed @ weights).mean(), *weights])
    return {"svm_points": points.tolist(), "svm_labels": labels.tolist(), "penalty_objective_weights": optima}


def mixture(rng: np.random.Generator) -> Answers:
    centres = np.array([[0, 1000], [4, 1000], [1, 1300]])[rng.integers(0, 3, 90)]
    points = (centres + rng.normal(0, [0.8, 50], (90, 2))).round(2)
    fits = (
        GaussianMixture(k, covariance_type="diag", tol=1e-10, max_iter=9999, n_init=5, random_state=0)
        for k in (1, 2, 3)
    )
    return {"mixture_points": points.tolist(), "mixture_bic": [-fit.fit(points).bic(points) / 2 for fit in fits]}


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    answers = exact(generator) | type_two(generator) | svm(generator) | mixture(generator)
    (Path(__file__).resolve().parents[1] / "fixtures/models.json").write_text(json.dumps(answers) + "\n")
