// Going from turn to turn: in order of time, from the least sure, or from the worst error.

/** A stretch that is visited is zoomed to at least this many pixels. */
const LEGIBLE = 40;
/** The seconds after its end for which a turn stays selected while the audio plays on. */
const GRACE = 1.5;
/**
 * The turns and the errors in the order of review, and how far the user has come.
 * @type {Record<string, {place: number, noun: string, spans: {start: number, end: number, id?: number, kind?: string}[]}>}
 */
const reviews = {
  doubt: { place: -1, noun: "Least sure", spans: [...first.turns].sort((a, b) => a.confidence - b.confidence) },
  error: {
    place: -1,
    noun: "Worst error",
    spans: Object.entries(data.reference?.faults ?? {})
      .flatMap(([kind, spans]) => spans.map(([start, end]) => ({ start, end, kind })))
      .sort((a, b) => b.end - b.start - (a.end - a.start)),
  },
};

/** Plays a stretch, and selects the turn with this `id` or else the one that covers most of it. @type {(start: number, end: number, id?: number) => void} */
function visit(start, end, id) {
  /** @type {(other: Turn | null) => number} */
  const shared = (other) => (other ? Math.min(end, other.end) - Math.max(start, other.start) + Number(other.id === id) : 0);
  select({ turn: steps.work.turns.reduce((best, other) => (shared(other) > shared(best) ? other : best), null)?.id ?? null });
  const pixels = Math.max(end - start, 0.5) * scale();
  if (pixels < LEGIBLE) zoomBy(LEGIBLE / pixels);
  seek(start);
  play();
}

/** @type {(kind: "doubt" | "error", step: number) => void} */
function review(kind, step) {
  const own = reviews[kind];
  const checked = new Set(steps.work.turns.filter((turn) => turn.checked).map((turn) => turn.id));
  const open = own.spans.flatMap((span, place) => (checked.has(span.id) ? [] : [place]));
  if (!open.length) return tell("There is nothing left to check.");
  own.place = step > 0 ? (open.find((place) => place > own.place) ?? open[0]) : (open.findLast((place) => place < own.place) ?? open[0]);
  const span = own.spans[own.place];
  visit(span.start, span.end, span.id);
  (faultBoxes.get(`${span.kind} ${span.start}`) ?? boxes.get(selectedTurn()))?.classList.add("visited");
  const what = span.kind ? `: ${FAULTS[span.kind].toLowerCase()} for ${(span.end - span.start).toFixed(1)} s` : "";
  tell(`${own.noun} ${own.place + 1} of ${own.spans.length}${what}`);
}

/** @type {(step: number) => void} */
function stepInTime(step) {
  const starts = steps.work.turns.map((turn) => turn.start);
  // While playing, the turn that has only just begun is skipped, or the key could never get past it.
  const turn = steps.work.turns[step > 0 ? firstFrom(starts, now() + 0.001) : firstFrom(starts, now() - (player.paused ? 0.001 : 0.7)) - 1];
  select({ turn: turn?.id ?? chosen.turn });
  seek(turn?.start ?? (step > 0 ? now() : 0));
}

/** While the audio plays, the selection goes with it, so that a key never acts on a turn long past. @type {(time: number) => void} */
function followTurns(time) {
  const old = selectedTurn();
  const isBusy = drag || chosen.words || chosen.place || byId("menu").matches(":popover-open");
  if (isBusy || (old && holds({ start: old.start - GRACE, end: old.end + GRACE }, time))) return;
  const turn = steps.work.turns.findLast((turn) => holds(turn, time));
  if (turn !== old) select({ turn: turn?.id ?? null });
}
