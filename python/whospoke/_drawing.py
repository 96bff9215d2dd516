"""A result's timeline, for a notebook. It has no script, and takes its text colour from the page."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._result import Diarization

# Okabe and Ito's, which stay apart under colour blindness.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a900", "#8c8c8c")
WIDTH, LANE, LETTER, LONGEST_LABEL = 760, 24, 8, 24
STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400)


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def timeline(found: Diarization) -> str:
    lanes = {label: lane for lane, label in enumerate(found.labels)}
    left = LETTER * (min(max(map(len, lanes), default=0), LONGEST_LABEL) + 2)
    scale, bottom = (WIDTH - left - 30) / max(found.duration, 1), LANE * len(lanes)
    parts = []
    step = next((step for step in STEPS if step * scale >= 70), int(found.duration / 8) + 1)
    for time in range(0, int(found.duration) + 1, step):
        x = left + time * scale
        parts.append(f'<path d="M{x:.1f} 0V{bottom + 4}" stroke="currentColor" opacity=".2"/>')
        parts.append(f'<text x="{x:.1f}" y="{bottom + 18}" text-anchor="middle">{clock(time)}</text>')
    for label, lane in lanes.items():
        shown = label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"
        parts.append(f'<text x="{left - LETTER}" y="{lane * LANE + 16}" text-anchor="end">{escape(shown)}</text>')
    for turn in found.turns:
        lane, width = lanes[turn.speaker], max(turn.duration * scale, 0.5)
        place = f'x="{left + turn.start * scale:.1f}" y="{lane * LANE + 3}" width="{width:.1f}" height="{LANE - 6}"'
        title = f"{escape(turn.speaker)}: {turn.start:.2f} to {turn.end:.2f} s"
        parts.append(f'<rect {place} fill="{COLOURS[lane % len(COLOURS)]}"><title>{title}</title></rect>')
    count = f"{found.speakers} speaker{'s' * (found.speakers != 1)} ({found.posterior.get(found.speakers, 0):.2f})"
    size = f'viewBox="0 0 {WIDTH} {bottom + LANE}" width="{WIDTH}" style="max-width:100%"'
    look = 'fill="currentColor" font-family="sans-serif" font-size="12"'
    caption = f"<p><b>{escape(found.id)}</b>: {count}</p>"
    return f'<div>{caption}<svg xmlns="http://www.w3.org/2000/svg" {size} {look}>{"".join(parts)}</svg></div>'
