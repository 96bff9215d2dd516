"""Each task, given to the command and to the package."""

import json
from dataclasses import asdict

import numpy as np
import pytest

import whospoke

WORDS = "1\n00:00:01,000 --> 00:00:04,000\nGood morning.\n\n2\n00:00:08,000 --> 00:00:11,000\nAnd to you.\n"


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def files(folder):
    shown = (path for path in folder.rglob("*") if path.is_file() and ".whospoke" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in shown}


@pytest.fixture
def corpus(voice, wav):
    """Two recordings of one name, and one with a space in its own."""
    john, cori, linda = voice("john"), voice("cori"), voice("ljspeech")
    wav("corpus/my talk.wav", np.concatenate([john[0], cori[0], john[1]]))
    wav("corpus/a/call.wav", np.concatenate([cori[1], linda[0]]))
    return wav("corpus/b/call.wav", np.concatenate([linda[1], john[2]])).parents[1]


def test_diarize_with_names(corpus, voice, wav, binary):
    voices = wav("voices/John Doe.wav", np.concatenate(voice("john"))).parent
    flags = ["--voices", voices, "--name", "s1=Cori", "--name", "John_Doe=John", "--embeddings", "-q"]
    keywords = {"voices": voices, "name": {"s1": "Cori", "John_Doe": "John"}}
    found = whospoke.diarize(corpus / "my talk.wav", **keywords)
    assert found.labels == ["John", "Cori"]
    assert found.to_text("json") == binary("diarize", corpus / "my talk.wav", *flags)
    everything = whospoke.diarize(corpus, **keywords)
    assert list(everything) == ["a_call", "b_call", "my_talk"]
    assert "".join(own.to_text("json") for own in everything.values()) == binary("diarize", corpus, *flags)


def test_a_bad_file_is_a_warning_in_a_folder_and_an_error_where_it_is_named(corpus):
    (corpus / "empty.wav").touch()
    with pytest.warns(whospoke.WhospokeWarning, match="empty.wav: it is empty"):
        assert len(whospoke.diarize(corpus)) == 3
    with pytest.raises(whospoke.InputError, match="empty.wav: it is empty"):
        whospoke.diarize([corpus / "my talk.wav", corpus / "empty.wav"])


@pytest.mark.parametrize("channel", ["mix", 2, "split"])
def test_listen(channel, samples, wav, binary):
    three = np.stack([samples[:320_000], samples[400_000:720_000], samples[:320_000] // 3], 1)
    expected = lines(binary("listen", wav("three.wav", three), "--channel", channel, "--name", "s1=Ann"))
    listener = whospoke.Listener(16000, channels=3, channel=channel, name={"s1": "Ann"})
    found = [turn for piece in np.array_split(three, 7) for turn in listener.push(piece)] + listener.finish()
    assert [asdict(turn) for turn in found] == [{"channel": 1} | line for line in expected]
    assert found[0].speaker == "Ann"


def test_link(corpus, tmp_path, binary):
    binary("link", corpus, "-o", tmp_path / "command", "--name", "S2=Linda", "-q")
    expected = {id: own.to_rttm() for id, own in whospoke.read_recordings(tmp_path / "command").items()}
    assert sum("Linda" in text for text in expected.values()) == 2
    for output in (None, tmp_path / "package"):
        linked = whospoke.link(corpus, output, name={"S2": "Linda"})
        assert {id: own.to_rttm() for id, own in linked.items()} == expected
    assert files(tmp_path / "package") == files(tmp_path / "command")


def test_label(sample, tmp_path, binary):
    (words := tmp_path / "conversation.srt").write_text(WORDS)
    expected = binary("label", words, "--audio", sample, "--format", "md", "--name", "s2=John")
    assert "John" in expected
    whospoke.label(words, audio=sample, name={"s2": "John"}, output=tmp_path / "talk.md")
    assert (tmp_path / "talk.md").read_text() == expected
    turns = sample.with_suffix(".rttm")
    assert whospoke.label(words, turns, name={"john": "J"}) == binary("label", words, "--turns", turns, "--name=john=J")


@pytest.mark.filterwarnings("ignore::whospoke.WhospokeWarning")
@pytest.mark.parametrize(("name", "id"), [("a.rttm", "conversation"), ("b.rttm", "other"), ("c.srt", "other")])
def test_score(name, id, sample, found, tmp_path, binary):
    truth, guess = sample.with_suffix(".rttm"), tmp_path / name
    guess.write_text(found.to_text(guess.suffix[1:], id))
    expected = json.loads(binary("score", "--ref", truth, "--hyp", guess, "--collar=0.1", "--format=json", "-q"))[
        "total"
    ]
    score = asdict(whospoke.score(truth, guess, collar=0.1))
    assert {key: score[key] for key in expected.keys() & score} | {"count_accuracy": 0} == expected | {
        "count_accuracy": 0
    }
    assert (score["der"] == 1) == (name == "b.rttm")


def test_stats(sample, found, tmp_path, binary):
    (tmp_path / "my talk.rttm").write_text(found.to_rttm("my talk"))
    (tmp_path / "conversation.rttm").write_text(sample.with_suffix(".rttm").read_text())
    expected = lines(binary("stats", tmp_path, "--format", "json", "--name", "s3=S1"))
    assert [asdict(own) for own in whospoke.stats(tmp_path, name={"s3": "S1"}).values()] == expected
    assert asdict(whospoke.stats(found, name={"s3": "S1"})) == expected[1] | {"id": "conversation"}


def test_split(corpus, tmp_path, binary, recwarn):
    binary("split", corpus, "-o", tmp_path / "command", "--clean", "--max-length", 3, "-q")
    clips = whospoke.split(corpus, tmp_path / "package", clean=True, max_length=3)
    written = files(tmp_path / "package")
    assert written == files(tmp_path / "command") and len(clips) > 6
    without_clips = len(list(corpus.rglob("*.wav"))) - len({clip.path.parent for clip in clips})
    assert ["no stretch is clean" in str(own.message) for own in recwarn] == [True] * without_clips
    assert {clip.path.relative_to(tmp_path / "package") for clip in clips} == {p for p in written if p.suffix == ".wav"}


def test_samples_are_split_as_their_file_is_and_a_users_file_is_kept(sample, samples, tmp_path, binary):
    binary("split", sample, "-o", tmp_path / "command")
    for _ in range(2):
        clips = whospoke.split({"conversation": samples}, tmp_path / "package", sample_rate=16000)
    assert files(tmp_path / "package") == files(tmp_path / "command")
    clips[0].path.write_text("mine")
    with pytest.raises(FileExistsError, match="`force=True`"):
        whospoke.split({"conversation": samples}, tmp_path / "package", sample_rate=16000)


def test_report(sample, tmp_path, binary):
    (words := tmp_path / "words.srt").write_text(WORDS)
    truth = sample.with_suffix(".rttm")
    binary("report", sample, "-o", tmp_path / "command.html", "--ref", truth, "--transcript", words, "--speakers", 2)
    page = whospoke.report(sample, tmp_path / "package.html", ref=truth, transcript=words, speakers=2)
    assert page.read_bytes() == (tmp_path / "command.html").read_bytes()
