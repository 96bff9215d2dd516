"""Stores what an independent front end, kaldi-native-fbank, computes for the sample. A Rust test compares with it.

reference_mfcc.py           needs kaldi-native-fbank and soundfile
"""

import json
from pathlib import Path

import kaldi_native_fbank as knf
import soundfile

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
FRAMES = [0, 100, 1000, 2222, 4000]


def main() -> None:
    options = knf.MfccOptions()
    options.frame_opts.dither, options.num_ceps, options.cepstral_lifter, options.use_energy = 0, 20, 0, False
    options.mel_opts.num_bins, options.mel_opts.low_freq, options.mel_opts.high_freq = 64, 60, 7600
    front_end = knf.OnlineMfcc(options)
    front_end.accept_waveform(16000, soundfile.read(FIXTURES / "conversation.wav", dtype="int16")[0].tolist())
    rows = [[round(float(c), 3) for c in front_end.get_frame(frame)[1:]] for frame in FRAMES]
    stored = {"frame_count": front_end.num_frames_ready, "frames": FRAMES, "c1_to_c19": rows}
    (FIXTURES / "kaldi_mfcc.json").write_text(json.dumps(stored) + "\n")


if __name__ == "__main__":
    main()
