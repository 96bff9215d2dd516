"""Listening, names, linking, labelling and scoring."""

import json
import pickle
from dataclasses import asdict, dataclass

import numpy as np
import pytest
from pyannote.metrics.diarization import DiarizationErrorRate

import whospoke


def heard(listener, pieces):
    return [turn for piece in pieces for turn in listener.push(piece)] + listener.finish()


def test_a_listener_gives_the_binarys_lines_from_any_pieces(sample, samples, binary):
    lines = [json.loads(line) | {"channel": 1} for line in binary("listen", sample, "--delay", 3).splitlines()]
    cuts = np.sort(np.random.default_rng(0).integers(1000, len(samples), 50))
    cuts = np.sort(np.r_[cuts, cuts + 1, cuts])
    for pieces in ([samples.tobytes()], np.split(samples / 32768, cuts), np.split(np.stack([samples] * 2, 1), cuts)):
        assert [asdict(turn) for turn in heard(whospoke.Listener(sample_rate=16000, delay=3), pieces)] == lines


def test_a_listener_splits_channels_and_refuses_what_it_cannot_hear(voice):
    john, cori = voice("john")[0], voice("cori")[0]
    listener = whospoke.Listener(16000, channel="split", channels=2, name={"S2": "Cori"})
    with pytest.raises(whospoke.InputError, match="NaN"):
        listener.push(np.full((2, 100), np.nan))
    turns = heard(listener, [np.stack([john, 0 * john]), np.stack([0 * cori, cori], 1)])
    assert {(turn.speaker, turn.channel) for turn in turns} == {("S1", 1), ("Cori", 2)}
    with pytest.raises(ValueError, match="finished"):
        listener.finish()
    with pytest.raises(ValueError, match="delay"):
        whospoke.Listener(16000, delay=0.5)


def test_known_voices_get_their_names(sample, voice, wav):
    john = wav("voices/John.wav", np.concatenate(voice("john")))
    for voices in (john.parent, {"John": john}, pickle.loads(pickle.dumps(whospoke.Voices({"John": [john]})))):
        found = whospoke.diarize(sample, voices=voices)
        assert (found.labels, list(found.names)) == (["S1", "John", "S2"], ["John"])


def test_compare_is_the_binarys(voice, wav, binary):
    a, b, other = *voice("john")[:2], voice("cori")[0]
    expected = json.loads(binary("compare", wav("a.wav", a), wav("b.wav", b), "--format", "json"))
    assert whospoke.compare(a, b, 16000).probability == pytest.approx(expected["probability"], abs=1e-3)
    assert whospoke.compare(a, other, 16000).probability < 0.5 < expected["probability"]
    with pytest.raises(whospoke.InputError, match="brief.wav: too little speech"):
        whospoke.compare(wav("brief.wav", a[:8000]), b, 16000)


def test_link_is_the_binarys_and_spreads_names(found, sample, voice, wav, binary, tmp_path):
    later = wav("later.wav", np.concatenate(voice("cori") + voice("john")))
    binary("link", sample, later, "-o", tmp_path / "out")
    linked = whospoke.link([sample, later])
    assert {id: own.to_rttm() for id, own in linked.items()} == {
        id: (tmp_path / f"out/{id}.rttm").read_text() for id in ("conversation", "later")
    }
    assert linked["conversation"].turns == found.turns
    assert whospoke.link({"a": found.rename({"S3": "Cori"}), "b": later})["b"].labels == ["Cori", "S2"]
    with pytest.raises(ValueError, match="two recordings are called"):
        whospoke.link([found, sample])


@dataclass
class Word:
    start: float
    end: float
    word: str


@dataclass
class Segment:
    start: float
    end: float
    text: str
    words: list


def test_label_takes_files_text_dicts_and_segments(tmp_path, sample):
    turns, text = [(0, 3, "Ann"), (3, 5, "Bo")], "[00:00:01] Ann: Ready?\n\n[00:00:03] Bo: Yes.\n"
    segment = Segment(1, 5, " Ready? Yes.", [Word(np.float32(1), 2.5, " Ready?"), Word(3.2, 5, " Yes.")])
    assert whospoke.label(iter([segment]), turns, format="txt") == text
    labelled = whospoke.label({"segments": [asdict(segment)], "language": "en"}, turns)
    assert ([own["speaker"] for own in labelled["segments"]], labelled["language"]) == (["Ann", "Bo"], "en")
    (path := tmp_path / "talk.srt").write_text(cue := "1\n00:00:08,000 --> 00:00:10,000\nHello.\n")
    assert whospoke.label(path, audio=sample, name={"S2": "Bo"}) == cue.replace("Hello", "Bo: Hello")
    assert whospoke.label(cue, sample.with_suffix(".rttm")) == cue.replace("Hello", "john: Hello")
    with pytest.raises(whospoke.InputError, match="talk.srt.*no turns"):
        whospoke.label(path, [])


@pytest.mark.filterwarnings("ignore:'uem' was approximated")
def test_score_agrees_with_pyannote_metrics_on_our_annotation(sample):
    truth, found = whospoke.read_turns(sample.with_suffix(".rttm")), whospoke.diarize(sample, speakers=2)
    expected = DiarizationErrorRate(collar=0.5)(truth.to_annotation(), found.to_annotation())
    assert expected > 0.1
    for form in (found, found.turns, found.to_annotation(), found.to_dataframe()):
        score = whospoke.score(sample.with_suffix(".rttm"), form, collar=0.25, uem=[(0, 60)])
        assert (score.der, score.reference_speakers, score.hypothesis_speakers) == (pytest.approx(expected), 3, 2)


def test_score_pools_recordings_by_id(tmp_path):
    (tmp_path / "truth.csv").write_text("id,start,end,speaker\na,0,6,Ann\na,6,10,Bo\nb,0,10,Ann\n")
    (tmp_path / "all.uem").write_text("a 1 0 10\nb 1 0 5\n")
    with pytest.warns(whospoke.WhospokeWarning, match="b is missing"):
        score = whospoke.score(tmp_path / "truth.csv", {"a": [(0, 7, "x"), (7, 10, "y")]}, uem=tmp_path / "all.uem")
    assert (score.der, score.recordings["a"].der, score.recordings["b"].miss) == (0.4, 0.1, 1)
    assert whospoke.read_turns(tmp_path, "b").turns == [whospoke.Turn(0, 10, "Ann")]
    with pytest.raises(whospoke.InputError, match="holds a, b"):
        whospoke.read_turns(tmp_path / "truth.csv")
    with pytest.raises(FileNotFoundError):
        whospoke.read_turns(tmp_path / "missing.rttm")
