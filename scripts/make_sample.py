"""Makes fixtures/conversation.wav and its RTTM from three synthetic Piper voices.

make_sample.py [FOLDER]     needs piper-tts, huggingface_hub, scipy and soundfile
"""

import sys
from pathlib import Path

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperVoice, SynthesisConfig
from scipy.signal import resample_poly

RATE = 16000
VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
TEXT = Path(__file__).resolve().parents[1] / "fixtures/conversation.txt"
SCRIPT = [line.split(": ", 1) for line in TEXT.read_text().splitlines()]


def load(model: str) -> PiperVoice:
    weights, config = (hf_hub_download("rhasspy/piper-voices", name) for name in (model, f"{model}.json"))
    return PiperVoice.load(weights, config)


def speak(voice: PiperVoice, text: str) -> NDArray[np.float64]:
    """The text at 16 kHz, at a fixed level, with no silence at its ends. Without sampling noise it is repeatable."""
    sentences = voice.synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0, normalize_audio=False))
    sound = resample_poly(np.concatenate([s.audio_float_array for s in sentences]), RATE, voice.config.sample_rate)
    heard = np.flatnonzero(np.abs(sound) > 0.02 * np.abs(sound).max())
    return np.asarray(sound[heard[0] : heard[-1]] * 0.06 / sound.std(), "f8")


def main(folder: Path) -> None:
    voices, rng = {name: load(model) for name, model in VOICES.items()}, np.random.default_rng(0)
    parts, lines = [np.zeros(RATE // 2)], []
    for name, text in SCRIPT:
        start, sound = sum(map(len, parts)), speak(voices[name], text)
        lines.append(f"SPEAKER conversation 1 {start / RATE:.3f} {len(sound) / RATE:.3f} <NA> <NA> {name} <NA> <NA>\n")
        parts += [sound, np.zeros(int(rng.uniform(0.3, 0.7) * RATE))]
    mix = np.concatenate(parts)
    soundfile.write(folder / "conversation.wav", mix + rng.normal(0, 3e-4, len(mix)), RATE, "PCM_16")
    (folder / "conversation.rttm").write_text("".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "fixtures")
