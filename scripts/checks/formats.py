"""Reads each format back with another project's parser, and expects the same turns, overlapping ones too.

formats.py BINARY      needs ffmpeg, praat, praatio and pyannote.metrics, and downloads the overlap model
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path

from praatio import textgrid
from pyannote.database.util import load_rttm

SAMPLE = Path(__file__).resolve().parents[2] / "fixtures/conversation.wav"
Turn = tuple[float, float, str]


def by_pyannote(path: Path) -> list[Turn]:
    [turns] = load_rttm(path).values()
    return [(span.start, span.end, speaker) for span, _, speaker in turns.itertracks(yield_label=True)]


def by_praatio(path: Path) -> list[Turn]:
    grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=False, reportingMode="error")
    return [(entry.start, entry.end, tier.name) for tier in grid.tiers for entry in tier.entries]


def by_ffmpeg(path: Path) -> list[Turn]:
    """The speaker is the first word of the text that a player would show."""
    text = subprocess.check_output(["ffmpeg", "-v", "error", "-i", path, "-f", "srt", "-"], text=True)
    cues = re.findall(r"00:00:([\d.]+) --> 00:00:([\d.]+)\n(\w+)", text.replace(",", "."))
    return [(float(start), float(end), speaker) for start, end, speaker in cues]


def by_csv(path: Path) -> list[Turn]:
    rows = csv.DictReader(path.read_text().splitlines())
    return [(float(row["start"]), float(row["end"]), row["speaker"]) for row in rows]


def by_tabs(path: Path) -> list[Turn]:
    rows = csv.reader(path.read_text().splitlines(), "excel-tab")
    return [(float(start), float(end), speaker) for start, end, speaker in rows]


READERS: dict[str, Callable[[Path], list[Turn]]] = {
    "rttm": by_pyannote,
    "TextGrid": by_praatio,
    "vtt": by_ffmpeg,
    "srt": by_ffmpeg,
    "csv": by_csv,
    "txt": by_tabs,
}


def tidy(turns: Iterable[Turn]) -> list[Turn]:
    return sorted((round(start, 3), round(end, 3), speaker) for start, end, speaker in turns)


def check_praat(binary: str, folder: Path) -> None:
    """Praat saves UTF-16 here, since a name is not ASCII."""
    turns = '0.001\t5.250\tZoë "Z" 长\n4.000\t8.999\t<Bo> & Co\n8.999\t3600.123\tZoë "Z" 长\n'
    (folder / "odd.txt").write_text(turns)
    subprocess.check_call([binary, "convert", folder / "odd.txt", "-o", folder / "odd.TextGrid"])
    saves = ['Save as text file: "long.TextGrid"', 'Save as short text file: "short.TextGrid"']
    (folder / "save.praat").write_text("\n".join(['Read from file: "odd.TextGrid"', *saves]))
    subprocess.check_call(["praat", "--no-pref-files", "--run", folder / "save.praat"])
    for saved in (folder / "long.TextGrid", folder / "short.TextGrid"):
        assert saved.read_bytes()[:2] in (b"\xfe\xff", b"\xff\xfe"), "Praat did not save UTF-16"
        assert subprocess.check_output([binary, "convert", saved, "--format", "audacity"], text=True) == turns, saved


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        audio = Path(folder, "talk.wav")
        # The third speaker breaks in as the second ends, and goes on after him.
        mix = "[1]atrim=23.2:26,asetpts=PTS-STARTPTS,adelay=11400[over];[0][over]amix=normalize=0"
        subprocess.check_call(["ffmpeg", "-v", "error", "-i", SAMPLE, "-i", SAMPLE, "-filter_complex", mix, audio])
        diarize: list[str | Path] = [binary, "diarize", audio, "--overlap"]
        found = json.loads(subprocess.check_output([*diarize, "--format", "json"]))
        turns = tidy((turn["start"], turn["end"], turn["speaker"]) for turn in found["turns"])
        assert any(later[0] < earlier[1] for earlier, later in pairwise(turns)), "no turns overlap"
        for extension, read in READERS.items():
            subprocess.check_call([*diarize, "-o", audio.with_suffix(f".{extension}")])
            assert tidy(read(audio.with_suffix(f".{extension}"))) == turns, extension

        # A cue for each turn gets that turn's speaker.
        subtitles, rttm = audio.with_suffix(".srt"), audio.with_suffix(".rttm")
        cues = (f"{n}\n00:00:{a:06.3f} --> 00:00:{b:06.3f}\nwords\n\n" for n, (a, b, _) in enumerate(turns, 1))
        subtitles.write_text("".join(cues).replace(".", ","))
        subprocess.check_call([binary, "label", subtitles, "--turns", rttm, "-o", subtitles])
        assert tidy(by_ffmpeg(subtitles)) == turns, "labelled srt"
        check_praat(binary, Path(folder))
    print(f"{len(turns)} turns come back the same from {', '.join(READERS)}, labelled srt and Praat.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
