"""Reads each of `label`'s documents with another project's parser, and expects the same words and speakers.

documents.py BINARY [FOLDER]      needs praat, and keeps the documents in FOLDER
"""

import html
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path

import docx
import pandas
import pympi
import srt
import webvtt
from praatio import textgrid

TURNS = [
    ("Ann Lee", "So tell me, how did it all begin? I gather that R&D said 2 = 3, which nobody believed at the time."),
    ("ليلى", "بدأ كل شيء برسالة في عام 1998، ثم جاء فريق NASA إلى المدينة."),
    ("王芳", "我们 天亮 就 出发， 没有人 看见 我们。"),
    ("Ann Lee", "هل هذا صحيح؟"),
    ("ليلى", "Yes, more or less."),
    ('=Bo & "Co"', "=1+1 is what I typed."),
]
Said = list[tuple[str, str]]


def letters(said: Iterable[tuple[str, str]]) -> Said:
    """Without spaces and marks of direction, which depend on the layout."""
    return [(who, letter) for who, text in said for letter in re.sub(r"[\s\u200e\u200f]", "", text)]


def by_python_docx(path: Path) -> Said:
    paragraphs = docx.Document(str(path)).paragraphs
    assert paragraphs[0].style and (paragraphs[0].style.name, paragraphs[0].text) == ("Title", "talk")
    turns = [own.text for own in paragraphs if own.style and own.style.name == "Turn"]
    assert not any(":" in own.text for own in paragraphs[: -len(turns)]), "a line would pass for a turn"
    return [(turn.split(": ")[0], turn.split("] ", 1)[1]) for turn in turns]


def in_order(words: Iterable[tuple[float, str, str]]) -> Said:
    return [(who, text) for _, who, text in sorted(words)]


def by_pympi(path: Path) -> Said:
    eaf = pympi.Eaf(str(path))
    assert [media["RELATIVE_MEDIA_URL"] for media in eaf.media_descriptors] == ["./talk.wav"]
    levels: list[list[tuple[float, str, str]]] = [[], []]
    for tier in eaf.get_tier_names():
        about = eaf.get_parameters_for_tier(tier)
        own = [(start, about["PARTICIPANT"], text) for start, _, text in eaf.get_annotation_data_for_tier(tier)]
        levels["PARENT_REF" in about] += own
    assert letters(in_order(levels[0])) == letters(in_order(levels[1]))
    return in_order(levels[1])


def by_praatio(path: Path) -> Said:
    (script := path.with_suffix(".praat")).write_text(f'Read from file: "{path.name}"')
    subprocess.check_call(["praat", "--no-pref-files", "--run", script])
    tiers = textgrid.openTextgrid(str(path), includeEmptyIntervals=False, reportingMode="error").tiers
    return in_order((own.start, tier.name[:-8], own.label) for tier in tiers[1::2] for own in tier.entries)


def by_pandas(path: Path) -> Said:
    table = pandas.read_csv(path)
    assert list(table) == ["id", "start", "end", "speaker", "text", "confidence"]
    assert table["confidence"].between(0, 1).all()
    return [(who.lstrip("'"), text.lstrip("'")) for who, text in zip(table["speaker"], table["text"], strict=True)]


def by_srt(path: Path) -> Said:
    cues = list(srt.parse(path.read_text(), ignore_errors=False))
    assert all(a.start < a.end <= b.start for a, b in pairwise(cues))
    assert all(len(lines) <= 2 and max(map(len, lines)) <= 30 for lines in (cue.content.split("\n") for cue in cues))
    return [(cue.content.split(":")[0], cue.content.split(":", 1)[1]) for cue in cues]


def by_webvtt(path: Path) -> Said:
    file = webvtt.read(str(path))
    assert "".join(style.text for style in file.styles).count("::cue") == len(dict(TURNS))
    assert all(a.start < a.end <= b.start for a, b in pairwise(file.captions))
    return [(html.unescape(cue.voice), html.unescape(cue.text)) for cue in file.captions]


def by_json(path: Path) -> Said:
    podcast = json.loads(path.read_text())
    assert podcast["version"] == "1.0.0" and all(own["startTime"] < own["endTime"] for own in podcast["segments"])
    return [(own["speaker"], own["body"]) for own in podcast["segments"]]


READERS: dict[str, Callable[[Path], Said]] = {
    "talk.docx": by_python_docx,
    "talk.eaf": by_pympi,
    "talk.TextGrid": by_praatio,
    "talk.csv": by_pandas,
    "words.csv --per-word": by_pandas,
    "talk.srt --max-line-width 30": by_srt,
    "talk.vtt --max-line-width 30 --colours": by_webvtt,
    "podcast.json --format podcast": by_json,
}


def main(binary: Path, folder: Path) -> None:
    words: list[dict[str, object]] = []
    with (folder / "turns.txt").open("w") as turns:
        for who, text in TURNS:
            start = len(words) / 2
            words += [
                {"word": own, "start": start + i / 2, "end": start + i / 2 + 0.4} for i, own in enumerate(text.split())
            ]
            print(start, len(words) / 2, who, sep="\t", file=turns)
    (folder / "talk.json").write_text(json.dumps({"words": words}))
    (folder / "talk.wav").touch()
    for flags, read in READERS.items():
        subprocess.check_call([binary, "label", "talk.json", "--turns", "turns.txt", "-o", *flags.split()], cwd=folder)
        assert letters(read(folder / flags.split()[0])) == letters(TURNS), flags
    subprocess.check_call([binary, "convert", "turns.txt", "-o", "turns.eaf"], cwd=folder)
    eaf = pympi.Eaf(str(folder / "turns.eaf"))
    assert [len(eaf.get_annotation_data_for_tier(who)) for who in dict(TURNS)] == [2, 2, 1, 1]
    # pympi saves it as ELAN does, with ids and an order of its own.
    eaf.to_file(str(folder / "saved.eaf"))
    both = [
        subprocess.check_output([binary, "convert", own, "--format", "audacity"], cwd=folder)
        for own in ("turns.txt", "saved.eaf")
    ]
    assert both[0] == both[1]
    print(f"{len(words)} words come back with their speakers from {len(READERS)} documents.")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(sys.argv[2] if sys.argv[2:] else scratch))
