import dataclasses
import io
import json
import pickle
import sys
from unittest import mock

import numpy as np
import pytest
from pyannote.core import Annotation, Segment
from pyannote.metrics.diarization import DiarizationErrorRate

import whospoke
from whospoke.pyannote import DiarizeOutput, Pipeline, ProgressHook
from whospoke.whisperx import DiarizationPipeline


def test_code_for_pyannote_3(sample, found):
    pipeline = Pipeline.from_pretrained("pyannote/speaker-diarization-3.1", use_auth_token="none")
    pipeline.to("cuda")
    diarization, embeddings = pipeline(str(sample), return_embeddings=True)
    assert isinstance(diarization, Annotation)
    turns = [(turn.start, turn.end, speaker) for turn, _, speaker in diarization.itertracks(yield_label=True)]
    assert turns == [(t.start, t.end, f"SPEAKER_0{int(t.speaker[1:]) - 1}") for t in found]
    np.testing.assert_array_equal(embeddings, list(found.embeddings.values()))
    diarization.write_rttm(rttm := io.StringIO())
    assert rttm.getvalue() == found.rename({f"S{i + 1}": f"SPEAKER_0{i}" for i in range(3)}).to_rttm()
    truth = whospoke.read_turns(sample.with_suffix(".rttm")).to_annotation()
    assert DiarizationErrorRate(collar=0.5)(truth, diarization, uem=truth.get_timeline()) < 0.02


def test_code_for_pyannote_4(sample, samples):
    pipeline, hook = Pipeline.from_pretrained("pyannote/speaker-diarization-community-1", token="x"), mock.Mock()
    file = {"waveform": np.stack([0 * samples, samples]) / 32768, "sample_rate": 16000, "channel": 1}
    output = pickle.loads(pickle.dumps(pipeline.to("cpu")(file, num_speakers=2, min_speakers=3, hook=hook)))
    assert {speaker for _, speaker in output.speaker_diarization} == {"SPEAKER_00", "SPEAKER_01"}
    assert (len(output.speaker_embeddings), output.uri) == (2, "waveform")
    assert [hook.call_args_list[i].kwargs["completed"] for i in (0, -1)] == [0, hook.call_args.kwargs["total"]]
    with sample.open("rb") as stream:
        pairs = list(pipeline([sample, stream, {"audio": sample, "uri": "own"}], max_speakers=1))
    assert [(file["uri"], len(own.labels())) for file, own in pairs] == [("conversation", 1), ("stream", 1), ("own", 1)]


def test_the_exclusive_turns_do_not_overlap():
    output = DiarizeOutput()
    output[Segment(0, 5)], output[Segment(1, 2)], output[Segment(4, 8)] = "a", "b", "b"
    turns = json.loads(json.dumps(output.serialize()))
    assert len(turns["diarization"]) == 3
    assert [tuple(turn.values()) for turn in turns["exclusive_diarization"]] == [(0, 5, "a"), (5, 8, "b")]


def test_whisperx_assigns_our_speakers_to_words(samples, monkeypatch):
    # The function needs neither of these, but its module imports them.
    for name in ("torch", "torch.nn", "torch.nn.functional", "pyannote.audio"):
        monkeypatch.setitem(sys.modules, name, mock.MagicMock())
    from whisperx.diarize import assign_word_speakers

    pipeline, percents = DiarizationPipeline(token="x", device="cuda"), []
    table, prints = pipeline(samples / np.float32(32768), return_embeddings=True, progress_callback=percents.append)
    words = [{"word": "a", "start": 5.0, "end": 6.0}, {"word": "b", "start": 8.0, "end": 13.0}]
    result = assign_word_speakers(table, {"segments": [{"start": 5.0, "end": 13.0, "words": words}]}, prints)
    [segment] = json.loads(json.dumps(result))["segments"]
    assert [own["speaker"] for own in (segment, *segment["words"])] == ["SPEAKER_01", "SPEAKER_00", "SPEAKER_01"]
    assert (list(table), len(prints), percents[-1]) == (["segment", "label", "speaker", "start", "end"], 3, 100)
    assert list(pipeline(np.zeros(16000, "f4"))) == list(table)


def test_what_real_callers_do_with_a_pipeline(sample, found):
    pipeline = Pipeline.from_pretrained("pyannote/speaker-diarization-3.1", cache_dir="x").cuda()
    with ProgressHook() as hook, pytest.warns(whospoke.WhospokeWarning, match="batch_size"):
        output = pipeline(str(sample), num_speakers=0, hook=hook, batch_size=4)
    assert (pipeline.device.type, len(output.labels())) == ("cpu", found.speakers)
    assert [(turn.start, turn.end) for turn, _ in output] == [(turn.start, turn.end) for turn in found]
    with pytest.raises(ValueError, match="voice-activity-detection"):
        Pipeline.from_pretrained("pyannote/voice-activity-detection")


def test_our_own_assign_word_speakers_keeps_the_segments(samples):
    words = [{"word": "a", "start": 5.0, "end": 6.0}, {"word": "7"}, {"word": "b", "start": 8.0, "end": 13.0}]
    result = {"segments": [{"start": 5.0, "end": 13.0, "text": "a 7 b", "words": words}]}
    assert whospoke.whisperx.assign_word_speakers(DiarizationPipeline()(samples / np.float32(32768)), result) is result
    assert [word["speaker"] for word in words] == ["SPEAKER_00", "SPEAKER_00", "SPEAKER_01"]
    assert len(result["segments"]) == 1


def test_whisperx_gets_turns_on_the_clock_that_counts_samples(found):
    late = dataclasses.replace(found, gaps=[(0.0, 0.25)])
    with mock.patch.object(Pipeline, "diarized", return_value=late):
        table = DiarizationPipeline()("talk.mp4")
    assert list(table["end"]) == pytest.approx([turn.end - 0.25 for turn in found])
