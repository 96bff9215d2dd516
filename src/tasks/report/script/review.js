// Going from turn to turn: in order of time, from the least sure, or from the worst error.

/** A stretch that is visited is zoomed to at least this many pixels. */
const LEGIBLE = 40;
/** The turns and the errors in the order of review, and how far the user has come. */
const reviews = {
  doubt: { place: -1, noun: "Least sure", spans: [...data.turns].sort((a, b) => a.confidence - b.confidence) },
  error: {
    place: -1,
    noun: "Worst error",
    spans: Object.entries(data.reference?.faults ?? {})
      .flatMap(([kind, spans]) => spans.map(([start, end]) => ({ start, end, kind })))
      .sort((a, b) => b.end - b.start - (a.end - a.start)),
  },
};

/** Plays a stretch, and selects `turn` or else the one that covers most of it. @type {(start: number, end: number, turn?: Turn) => void} */
function visit(start, end, turn) {
  const shared = (other) => (other ? Math.min(end, other.end) - Math.max(start, other.start) : 0);
  select(state.turns.includes(turn) ? turn : state.turns.reduce((best, other) => (shared(other) > shared(best) ? other : best), null));
  const pixels = Math.max(end - start, 0.5) * scale();
  if (pixels < LEGIBLE) zoomBy(LEGIBLE / pixels);
  seek(start);
  play();
}

/** @type {(kind: "doubt" | "error", step: number) => void} */
function review(kind, step) {
  const own = reviews[kind];
  if (!own.spans.length) return;
  own.place = Math.max(0, own.place + step) % own.spans.length;
  const span = own.spans[own.place];
  visit(span.start, span.end, span);
  const what = span.kind ? `: ${FAULTS[span.kind].toLowerCase()} for ${(span.end - span.start).toFixed(1)} s` : "";
  byId("review").textContent = `${own.noun} ${own.place + 1} of ${own.spans.length}${what}`;
}

/** @type {(step: number) => void} */
function stepInTime(step) {
  const starts = state.turns.map((turn) => turn.start);
  // While playing, the turn that has only just begun is skipped, or the key could never get past it.
  const turn = state.turns[step > 0 ? firstFrom(starts, now() + 0.001) : firstFrom(starts, now() - (player.paused ? 0.001 : 0.7)) - 1];
  select(turn ?? state.selected);
  seek(turn?.start ?? (step > 0 ? now() : 0));
}
