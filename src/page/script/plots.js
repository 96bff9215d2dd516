// The ruler, the waveform and the change curve. Each draws only what is in view, so zoom costs nothing.

/**
 * @typedef {{start: number, scale: number, width: number, height: number, colour: (property: string) => string}} View
 *   `start` is the time at the left edge, and `scale` is pixels in a second.
 * @typedef {(pen: CanvasRenderingContext2D, view: View) => void} Plot
 */

const peaks = Uint8Array.from(atob(data.waveform.peaks), (byte) => byte.charCodeAt(0));
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200];
/** Seconds without a test, across which the curve is not joined. */
const LONGEST_STEP = 2;

/** @type {Plot} */
function drawRuler(pen, { start, scale, width, height, colour }) {
  const step = TICKS.find((step) => step * scale >= 70) ?? TICKS.at(-1);
  pen.fillStyle = colour("--soft");
  for (let tick = Math.floor(start / step); tick * step < start + width / scale; tick++) {
    const x = Math.round((tick * step - start) * scale);
    pen.fillRect(x, height - 8, 1, 8);
    const label = clock(tick * step, step < 1 ? 1 : 0);
    if (x + 4 + pen.measureText(label).width <= width) pen.fillText(label, x + 4, height - 6);
  }
}

/** @type {Plot} */
function drawWaveform(pen, { start, scale, width, height, colour }) {
  const inks = Array.from({ length: Math.ceil(width) }, () => "").fill(colour("--soft"));
  const colours = new Map(Object.entries(steps.work.speakers).map(([key, speaker]) => [key, colour(speaker.colour)]));
  /** @type {(time: number) => number} */
  const column = (time) => Math.max(0, Math.round((time - start) * scale));
  for (const turn of steps.work.turns) inks.fill(colours.get(turn.speaker), column(turn.start), column(turn.end));
  /** @type {(x: number) => number} */
  const place = (x) => Math.floor((start + x / scale) / data.waveform.step);
  inks.forEach((ink, x) => {
    let peak = peaks[place(x)] ?? 0;
    for (let i = place(x), end = Math.min(place(x + 1), peaks.length); i < end; i++) peak = Math.max(peak, peaks[i]);
    const size = Math.max(1, (peak / 255) * (height - 6));
    pen.fillStyle = ink;
    pen.fillRect(x, (height - size) / 2, 1, size);
  });
}

const [lowest, highest] = data.curve.scores.reduce(([low, high], score) => [Math.min(low, score), Math.max(high, score)], [-10, 10]);

/** @type {Plot} */
function drawCurve(pen, { start, scale, width, height, colour }) {
  const { times, scores } = data.curve;
  /** @type {((value: number) => number)[]} */
  const [x, y] = [(time) => (time - start) * scale, (score) => 10 + ((highest - score) / (highest - lowest)) * (height - 14)];
  const end = Math.min(firstFrom(times, start + width / scale) + 1, times.length);
  pen.beginPath();
  for (let i = Math.max(firstFrom(times, start) - 1, 0), next; i < end; i = next) {
    // Of the tests in one column of pixels, the highest is the one that matters.
    let top = scores[i];
    for (next = i + 1; next < end && x(times[next]) - x(times[i]) < 1; next++) top = Math.max(top, scores[next]);
    if (times[i] - times[i - 1] > Math.max(LONGEST_STEP, 3 / scale)) pen.moveTo(x(times[i]), y(top));
    else pen.lineTo(x(times[i]), y(top));
  }
  pen.strokeStyle = colour("--soft");
  pen.stroke();
  pen.fillStyle = colour("--ink");
  for (let dash = 0; dash < width; dash += 9) pen.fillRect(dash, Math.round(y(0)), 5, 1);
  pen.beginPath();
  for (const at of data.changes.map(x).filter((at) => at > -4 && at < width + 4)) {
    pen.moveTo(at - 4, 1);
    pen.lineTo(at + 4, 1);
    pen.lineTo(at, 8);
  }
  pen.fill();
}
