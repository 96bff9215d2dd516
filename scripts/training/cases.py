"""The recordings that the tuner works on. It needs the corpus's `tools` folder on PYTHONPATH."""

import itertools
from dataclasses import dataclass, replace
from pathlib import Path

import corpus
import numpy as np
import soundfile
import stability
from features import RATE
from score import read_rttm, scored_region

REAL = ("real", "talks")
# `tracks` is for separate channels.
SIMULATED = ["worn", "magazine", "field", "moods", "interview", "broadcast", "meeting", "phone", "count", "short"]
SIMULATED += ["hour"]
REPEATS = 8
CLIP_SECONDS = 8
ALONE_SECONDS = (6, 25)
NEWCOMERS = 20


@dataclass(frozen=True)
class Case:
    """Times are in seconds."""

    group: str
    # Which of its group's versions it belongs to: a seed or a perturbation.
    version: str
    audio: str
    reference: list[tuple[float, float, str]]
    regions: list[tuple[float, float]]
    left_out: bool

    @property
    def speakers(self) -> int:
        return len({who for _, _, who in self.reference})


def case(wav: Path, version: str, left_out: bool) -> Case:
    turns = read_rttm(wav.with_suffix(".rttm")).itertracks(yield_label=True)
    reference = [(span.start, span.end, str(who)) for span, _, who in turns]
    regions = [(span.start, span.end) for span in scored_region(wav)]
    return Case(wav.parent.name, version, str(wav), reference, regions, left_out)


def perturbed(clean: Case, change: str, work: Path) -> Case:
    """One of the copies that stability.py makes."""
    lead, gain, kbps = stability.CHANGES[change]
    folder, wav = work / change.replace(" ", "-"), Path(clean.audio)
    audio = folder / wav.with_suffix(".mp3" if kbps else ".wav").name
    if not audio.exists():
        folder.mkdir(parents=True, exist_ok=True)
        stability.write(wav, folder, lead, gain, kbps)
    reference = [(start + lead, end + lead, who) for start, end, who in clean.reference]
    regions = [(start + lead, end + lead) for start, end in clean.regions]
    return replace(clean, version=change, audio=str(audio), reference=reference, regions=regions)


def repeated(once: Case, work: Path) -> Case:
    """Played again and again, as an announcement is."""
    sound, rate = soundfile.read(once.audio)
    audio, length = work / f"repeated-{once.version}-{Path(once.audio).name}", len(sound) / rate
    soundfile.write(audio, np.tile(sound, REPEATS), rate)
    reference = [(a + i * length, b + i * length, who) for i in range(REPEATS) for a, b, who in once.reference]
    return replace(once, group="repeated", audio=str(audio), reference=reference, regions=[(0, REPEATS * length)])


def alone(whole: Case, work: Path) -> Case:
    """Some seconds of its main speaker, as a sample of a voice or a person's own track is."""
    sound, rate = soundfile.read(whole.audio)
    main = max(whole.reference, key=lambda turn: turn[1] - turn[0])[2]
    is_own = np.zeros(len(sound), bool)
    for start, end, who in sorted(whole.reference, key=lambda turn: turn[2] != main):
        is_own[max(int((start - 0.1) * rate), 0) : int((end + 0.1) * rate)] = who == main
    own = sound[is_own][: int(rate * np.random.default_rng(len(sound)).uniform(*ALONE_SECONDS))]
    soundfile.write(audio := work / f"alone-{whole.version}-{Path(whole.audio).name}", own, rate)
    span = (0.0, len(own) / rate)
    return replace(whole, group="alone", audio=str(audio), reference=[(*span, main)], regions=[span])


def newcomers(voices: Path, work: Path, seed: int, left_out: bool) -> list[Case]:
    """Someone opens with a few words, someone else talks for long, and the first closes."""
    rng, paths, found = np.random.default_rng(seed), sorted(voices.iterdir()), []
    for number, pair in enumerate(rng.permutation(len(paths))[: 2 * NEWCOMERS].reshape(-1, 2)):
        host, guest = (corpus.read(paths[i]) for i in pair)
        parts = [host[: int(rng.uniform(2, 5) * RATE)], guest[: 40 * RATE], host[10 * RATE : 16 * RATE]]
        soundfile.write(audio := work / f"newcomer-{seed}-{number}.wav", np.concatenate(parts), RATE)
        edges = [0.0, *np.cumsum([len(part) / RATE for part in parts]).tolist()]
        reference = list(zip(edges, edges[1:], "aba", strict=False))
        found.append(Case("newcomer", str(seed), str(audio), reference, [(0, edges[-1])], left_out))
    return found


def clips(speakers: list[Path], work: Path, each: int) -> list[Case]:
    """Of every occasion of every speaker. The group is the speaker, and the version the occasion."""
    found = []
    for path in (path for speaker in speakers for path in sorted(speaker.iterdir())):
        sound, length = corpus.read(path), CLIP_SECONDS * RATE
        for i, part in enumerate(np.array_split(sound, min(each, max(1, len(sound) // length)))):
            soundfile.write(audio := work / f"{path.parent.name}-{path.stem}-{i}.wav", part[:length], RATE)
            found.append(Case(path.parent.name, path.stem, str(audio), [], [], left_out=False))
    return found


def trials(clips: list[Case], strangers: int) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """All pairs of one person on two occasions, and a sample of the pairs of two people."""
    pairs = list(itertools.combinations(range(len(clips)), 2))
    same = [(a, b) for a, b in pairs if clips[a].group == clips[b].group and clips[a].version != clips[b].version]
    different = [(a, b) for a, b in pairs if clips[a].group != clips[b].group]
    return same, [different[i] for i in np.random.default_rng(0).permutation(len(different))[:strangers]]


def gather(seeds: list[Path], left_out_seed: Path, work: Path) -> list[Case]:
    """Every fourth real recording is left out, also where `worn` is made of it, and so is all of one seed."""
    real = [wav for name in REAL for wav in sorted((seeds[0] / name).glob("*.wav"))]
    left_out = {wav.stem for wav in real[1::4]}
    cases = [case(wav, "clean", wav.stem in left_out) for wav in real]
    # The network's input does not change with the gain.
    changes = [name for name, (lead, _, kbps) in stability.CHANGES.items() if lead or kbps]
    cases += [perturbed(clean, change, work) for change in changes for clean in cases]
    for sets in [*seeds, left_out_seed]:
        wavs = [wav for name in SIMULATED for wav in sorted((sets / name).glob("*.wav"))]
        own = [case(w, sets.name, sets == left_out_seed or w.stem.removeprefix("worn_") in left_out) for w in wavs]
        cases += own + [repeated(once, work) for once in own if once.group == "short" and once.audio.endswith("4.wav")]
        cases += [alone(whole, work) for whole in own if whole.group in ("worn", "broadcast", "count")]
    return cases
