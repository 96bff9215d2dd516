"""Says who spoke when in a recording, and how many people spoke.

    import whospoke

    found = whospoke.diarize("talk.mp3")
    for turn in found.turns:
        print(turn.start, turn.end, turn.speaker)

`whospoke.pyannote` and `whospoke.whisperx` stand in for those projects' pipelines.
"""

from . import _native
from ._diarize import diarize
from ._errors import InputError, WhospokeWarning
from ._label import label
from ._link import link
from ._listener import Listener, LiveTurn
from ._mute import Muted, mute
from ._report import report
from ._result import Diarization, Turn
from ._score import Score, score
from ._split import Clip, split
from ._stats import Statistics, Talk, stats
from ._turns import read_recordings, read_turns
from ._voices import Comparison, Voices, compare

__version__: str = _native.VERSION
__all__ = [
    "Clip",
    "Comparison",
    "Diarization",
    "InputError",
    "Listener",
    "LiveTurn",
    "Muted",
    "Score",
    "Statistics",
    "Talk",
    "Turn",
    "Voices",
    "WhospokeWarning",
    "compare",
    "diarize",
    "label",
    "link",
    "mute",
    "read_recordings",
    "read_turns",
    "report",
    "score",
    "split",
    "stats",
]

# Pickles and tracebacks then have the public names, which stay.
for _name in __all__:
    globals()[_name].__module__ = __name__
