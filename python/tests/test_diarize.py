import io
import json
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest

import whospoke


class Tensor:
    """As PyTorch's, when it has a gradient."""

    dtype = "torch.float32"

    def __init__(self, values, attached=True):
        self.values, self.attached = values, attached

    def detach(self):
        return Tensor(self.values, False)

    def cpu(self):
        return self

    def __array__(self, dtype=None, copy=None):
        assert not self.attached
        return self.values


@pytest.mark.parametrize("format", ["rttm", "csv", "audacity", "textgrid", "vtt", "srt"])
def test_each_format_is_the_binarys_and_reads_back(found, sample, binary, format, tmp_path):
    assert found.to_text(format) == binary("diarize", sample, "--format", format)
    (tmp_path / "turns.txt").write_text(found.to_text(format))
    read = whospoke.read_turns(tmp_path / "turns.txt")
    assert [(t.start, t.end, t.speaker) for t in read] == [(t.start, t.end, t.speaker) for t in found]


def test_the_fields_are_the_binarys_json(found, sample, binary):
    text = binary("diarize", sample, "--embeddings")
    expected = json.loads(text)
    assert found.to_text("json") == text
    assert found.speakers == expected["speakers"] == 3
    assert found.posterior == {count["speakers"]: count["probability"] for count in expected["posterior"]}
    assert [round(turn.confidence, 3) for turn in found.turns] == [turn["confidence"] for turn in expected["turns"]]
    for talk in expected["talk"]:
        np.testing.assert_allclose(found.embeddings[talk["speaker"]], talk["embedding"], atol=1e-6)


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"speakers": 2}, "--speakers 2"),
        ({"min_speakers": 4}, "--min-speakers 4"),
        ({"max_speakers": 1, "jobs": 1}, "--max-speakers 1"),
        ({"criterion": "bic", "window": 3, "change_penalty": 2}, "--criterion bic --window 3 --change-penalty 2"),
        ({"cluster_penalty": 100, "overlap": "fast"}, "--cluster-penalty 100 --overlap=fast"),
        ({"name": {"S1": "Ann Lee", "S2": "Ann Lee"}}, "--name S1=Ann_Lee --name S2=Ann_Lee"),
    ],
)
def test_keywords_are_the_flags(found, sample, binary, keywords, flags):
    assert (
        whospoke.diarize(sample, **keywords).to_rttm() == binary("diarize", sample, *flags.split()) != found.to_rttm()
    )


FORMS = {
    "int16": lambda x: x,
    "float32": lambda x: (x / 32768).astype("f4"),
    "float64": lambda x: x / 32768,
    "long double": lambda x: x.astype(np.longdouble) / 32768,
    "big-endian": lambda x: x.astype(">i2"),
    "unaligned": lambda x: np.frombuffer(b"0" + x.tobytes(), "<i2", offset=1),
    "strided": lambda x: np.repeat(x, 3)[::3],
    "backwards": lambda x: x[::-1].copy()[::-1],
    "a column": lambda x: x[:, None],
    "channels first": lambda x: np.stack([x, x]),
    "channels last": lambda x: np.stack([x, x], 1),
    "broadcast": lambda x: np.broadcast_to(x, (2, len(x))),
    "a batch of one": lambda x: x[None, None],
    "a list": lambda x: (x / 32768).tolist(),
    "a tensor": lambda x: Tensor(x[None] / 32768),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_array_gives_the_files_turns(found, samples, form):
    assert whospoke.diarize(FORMS[form](samples), sample_rate=16000).turns == found.turns


def test_bytes_and_open_files_give_the_files_turns(found, sample):
    data = sample.read_bytes()
    with sample.open("rb") as file:
        assert whospoke.diarize(file) == found
    for audio in (str(sample), data, bytearray(data), memoryview(data), io.BytesIO(data)):
        assert whospoke.diarize(audio).turns == found.turns


@pytest.mark.parametrize("channel", ["mix", "split", 2])
def test_channels_at_another_rate_are_read_as_a_file_is(voice, wav, binary, channel):
    first, second = (np.concatenate(voice(who)) for who in ("john", "cori"))
    both = np.repeat(np.stack([np.r_[first, 0 * second], np.r_[0 * first, second]], 1), 3, 0)
    expected = binary("diarize", wav("recording.wav", both, 48000), "--channel", channel, "--embeddings")
    assert whospoke.diarize(both, 48000, channel=channel).to_text("json") == expected


def test_tracks_are_named_after_their_files_or_keys(voice, wav):
    john, cori = (np.concatenate(voice(who)) for who in ("john", "cori"))
    tracks = {"John": np.r_[john, 0 * cori], "Cori": np.r_[0 * john, cori]}
    by_key = whospoke.diarize(tracks, 16000, multitrack=True)
    assert {(turn.speaker, turn.channel) for turn in by_key} == {("John", 1), ("Cori", 2)}
    files = [wav(f"{name}.wav", track) for name, track in tracks.items()]
    assert whospoke.diarize(files, multitrack=True).turns == by_key.turns


def test_given_speech_and_turns_are_kept(sample):
    turns = whospoke.diarize(sample, speech=[(2, 20)]).turns
    assert (turns[0].start, turns[-1].end, sum(turn.duration for turn in turns)) == (2, 20, pytest.approx(18))
    given = whospoke.diarize(sample, turns=sample.with_suffix(".rttm"))
    assert list(given.embeddings) == given.labels == ["ljspeech", "john", "cori"]


@pytest.mark.parametrize(
    ("audio", "keywords", "kind", "words"),
    [
        (np.zeros(16000), {}, ValueError, "sample_rate"),
        (np.zeros(16000), {"sample_rate": -1}, ValueError, "sample_rate"),
        (np.zeros(16000), {"sample_rate": 16}, ValueError, "16 Hz"),
        (np.r_[np.zeros(16000), np.nan], {"sample_rate": 16000}, whospoke.InputError, "1.000 s is NaN"),
        (np.zeros(16000, int), {"sample_rate": 16000}, TypeError, "int16"),
        (np.zeros((80, 3000)), {"sample_rate": 16000}, whospoke.InputError, "shape"),
        (np.zeros((2, 2, 3000)), {"sample_rate": 16000}, whospoke.InputError, "shape"),
        (np.sin(np.outer([1, -1], np.arange(16000))), {"sample_rate": 16000}, whospoke.InputError, "channel=1"),
        (np.zeros(16000), {"sample_rate": 16000, "channel": 2}, whospoke.InputError, "no channel 2"),
        (None, {}, TypeError, "no audio"),
        (io.StringIO("text"), {}, TypeError, "rb"),
        (b"", {}, whospoke.InputError, "empty"),
        (__file__, {}, whospoke.InputError, "test_diarize.py: cannot be decoded"),
        ("missing.wav", {}, FileNotFoundError, "missing.wav"),
        ("docs", {}, whospoke.InputError, "no audio files in this folder"),
        ("any.wav", {"speakers": -1}, ValueError, "speakers is -1"),
        ("any.wav", {"min_speakers": 3, "max_speakers": 2}, ValueError, "above max_speakers"),
        ("any.wav", {"speakers": "two"}, TypeError, "speakers"),
        ("any.wav", {"channel": 1.5}, TypeError, "channel is 1.5; give a whole number"),
        ("any.wav", {"min_gap": "1s"}, TypeError, "min_gap is '1s'; give a number"),
        ("any.wav", {"overlap_model": __file__}, whospoke.InputError, "test_diarize.py: it is not the overlap model"),
        ("any.wav", {"overlap": "slow"}, ValueError, "overlap"),
        ("any.wav", {"overlap_model": "missing.onnx"}, FileNotFoundError, "missing.onnx"),
    ],
)
def test_bad_input_raises_a_fitting_error_that_pickles(audio, keywords, kind, words):
    with pytest.raises(kind, match=words) as caught:
        whospoke.diarize(audio, **keywords)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_cut_file_warns_at_the_callers_line(sample, tmp_path):
    (tmp_path / "cut.wav").write_bytes(sample.read_bytes()[:500_000])
    with pytest.warns(whospoke.WhospokeWarning, match="cut.wav") as caught:
        assert whospoke.diarize(tmp_path / "cut.wav").warnings
    assert caught[0].filename == __file__


@pytest.mark.parametrize("shape", [0, (0, 2), 16000])
def test_silence_has_no_speakers_in_any_form(shape):
    found = whospoke.diarize(np.zeros(shape), 16000)
    assert (found.turns, found.posterior, found.embeddings, found.to_rttm()) == ([], {0: 1}, {}, "")
    assert list(found.to_dataframe()) == ["start", "end", "speaker", "confidence"]
    assert "0 speakers" in found._repr_html_()


def test_a_result_pickles_under_its_public_name(found):
    stored = pickle.dumps(found)
    assert pickle.loads(stored) == found
    assert b"_result" not in stored


def test_the_table_and_the_drawing_have_every_turn(found):
    assert list(found.to_dataframe().itertuples(index=False)) == [
        (t.start, t.end, t.speaker, t.confidence) for t in found
    ]
    page = ElementTree.fromstring(found.rename({"S1": "<b>Ann & Bo"})._repr_html_())
    assert len(page.findall(".//{*}rect")) == len(found.turns)
    assert "<b>Ann & Bo" in [text.text for text in page.findall(".//{*}text")]
