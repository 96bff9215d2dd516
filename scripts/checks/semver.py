"""Checks that the released API is whole, but for the removals in CHANGELOG.md, and that its examples still compile."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASED = "27075f6"
TOOL = ROOT / "target/tools/bin/cargo-semver-checks"
CLIENT = """[package]
name = "client"
edition = "2024"

[dependencies]
hound = "3.5"
rand = {{ version = "0.10", default-features = false, features = ["chacha"] }}
serde_json = "1"
whospoke = {{ path = "{}", default-features = false }}
"""


def allowed() -> set[str]:
    """The names in the first column of the changelog's table of removals."""
    table = (ROOT / "CHANGELOG.md").read_text().split("### Removed from Rust")[1].split("\n#")[0]
    return {name for row in re.findall(r"^\| ([^|]+)", table, re.M) for name in re.findall(r"`([\w:]+)`", row)}


def breaks(released: Path) -> set[str]:
    """The first words of each, which are the item's name where one was removed."""
    if not TOOL.exists():
        # Without optimisation it builds several times faster, and this API is small.
        quick = ["--debug", "--config", 'profile.dev.package."*".opt-level=0', "--config", "profile.dev.opt-level=0"]
        install = ["cargo", "install", "--quiet", "--locked", *quick, "--root", str(TOOL.parents[1])]
        subprocess.run([*install, "cargo-semver-checks@0.51.0"], check=True)
    flags = ["--package", "whospoke", "--baseline-root", str(released), "--release-type", "minor", "--color", "never"]
    run = subprocess.run(
        [TOOL, "semver-checks", *flags, "--default-features"], cwd=ROOT, capture_output=True, text=True
    )
    if "Summary" not in run.stderr:
        sys.exit(run.stderr)
    lists = re.findall(r"^Failed in:\n((?:  .+\n)+)", run.stdout, re.M)
    return {re.split(r",| in /", line.strip())[0] for lines in lists for line in lines.splitlines()}


def compile_examples(released: Path, client: Path) -> None:
    # The tuner's judge is no part of the API.
    shutil.copytree(released / "examples", client / "examples", ignore=shutil.ignore_patterns("tune.rs"))
    shutil.copy(ROOT / "Cargo.lock", client)
    (client / "Cargo.toml").write_text(CLIENT.format(ROOT))
    target = os.environ.get("CARGO_TARGET_DIR", ROOT / "target")
    subprocess.run(["cargo", "check", "--quiet", "--examples", "--target-dir", target], cwd=client, check=True)


def main(work: Path) -> None:
    archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, capture_output=True)
    if archive.returncode:
        sys.exit(f"This clone lacks the released commit {RELEASED}. Fetch the whole history: git fetch --unshallow")
    (released := work / "released").mkdir()
    subprocess.run(["tar", "-x", "-C", released], input=archive.stdout, check=True)
    if (found := breaks(released)) != allowed():
        sys.exit(f"The API breaks in {sorted(found)}, but the changelog's removals are {sorted(allowed())}.")
    compile_examples(released, work / "client")
    print(f"The released API is whole but for {len(found)} listed removals, and its examples compile unchanged.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
