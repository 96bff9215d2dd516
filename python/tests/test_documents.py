import json
import wave

import numpy as np
import pytest

import whospoke

WORDS = [{"word": " Hello.", "start": 5.0, "end": 6.0}, {"word": " Hi.", "start": 9.0, "end": 10.0}]


@pytest.mark.parametrize(
    "options",
    [{"format": "docx"}, {"format": "csv", "per_word": True}, {"format": "vtt", "max_line_width": 9, "colours": True}],
)
def test_a_document_is_the_commands(sample, binary, tmp_path, options):
    (transcript := tmp_path / "talk.json").write_text(json.dumps({"words": WORDS}))
    flags = [f"--{key.replace('_', '-')}" + f"={value}" * (value is not True) for key, value in options.items()]
    binary("label", transcript, "--audio", sample, "-o", tmp_path / "theirs", *flags)
    ours = whospoke.label(transcript, audio=sample, **options)
    assert (ours if options["format"] == "docx" else ours.encode()) == (tmp_path / "theirs").read_bytes()


def test_a_folder_goes_on_past_a_transcript_without_a_partner(found, tmp_path):
    (words := tmp_path / "words").mkdir()
    for name in ("conversation", "stray"):
        (words / f"{name}.json").write_text(json.dumps({"words": WORDS}))
    with pytest.warns(whospoke.WhospokeWarning, match="stray.json"):
        [path] = whospoke.label(words, {"conversation": found}, output=tmp_path / "out", format="txt")
    assert (path.name, path.read_text()) == ("conversation.txt", "[00:00:05] S1: Hello.\n\n[00:00:09] S2: Hi.\n")


def test_turns_of_ones_own_are_obeyed():
    words = [{"word": word, "start": i / 4, "end": (i + 1) / 4} for i, word in enumerate(["Is", "it", "so?", "Yes."])]
    turns = [(0, 0.5, "Ann"), (0.5, 3, "Bo")]
    first = [whospoke.label({"words": words}, turns, format="txt", smooth=own).split("\n")[0] for own in (False, True)]
    assert first == ["[00:00:00] Ann: Is it", "[00:00:00] Ann: Is it so?"]


def test_the_object_of_openais_client_is_read():
    class Transcription:
        def model_dump(self, **_):
            return {"text": "Hello. Hi.", "segments": None, "words": WORDS}

    assert whospoke.label(Transcription(), [(0, 20, "Ann")], format="txt").startswith("[00:00:05] Ann: Hello.")


def test_tracks_and_a_muted_file_keep_the_timeline(sample, samples, found, tmp_path):
    def read(path):
        with wave.open(str(path)) as file:
            return np.frombuffer(file.readframes(file.getnframes()), "<i2")

    tracks = [read(clip.path) for clip in whospoke.split(sample, tmp_path, full_length=True)]
    muted = whospoke.mute(samples, tmp_path / "muted.wav", "S2", sample_rate=16000)
    assert [len(own) for own in (*tracks, read(tmp_path / "muted.wav"))] == [len(samples)] * 4
    for turn in (turn for turn in found if turn.speaker == "S2"):
        own = slice(round(turn.start * 16000), round(turn.end * 16000))
        assert (tracks[1][own] == samples[own]).all() and not read(tmp_path / "muted.wav")[own].any()
        assert any(start <= turn.start and turn.end <= end for start, end in muted.spans)
    assert found.to_text("reaper").startswith("#,Name,Start,End,Length\nR1,S1,0:00.")


@pytest.mark.filterwarnings("ignore:.*calibrated")
def test_an_embedding_model_gives_the_commands_result(sample, binary, found):
    model = sample.parent / "onnx/3d-speaker.onnx"
    ours = whospoke.diarize(sample, embedding_model=model)
    assert ours.to_rttm() == binary("diarize", sample, "--embedding-model", model, "-q")
    assert ours.embedding_model != found.embedding_model and len(ours.embeddings["S1"]) == 24
