// What the other scripts share. They are joined into one module, and put users' text in the page only as text.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const duration = Math.max(data.duration, 0.001);
const [player, scroller, tracks] = ["player", "scroller", "tracks"].map(byId);
/** A turn under this confidence is drawn as doubtful, and a count under this probability is a guess. */
const [DOUBTFUL, SURE] = [0.5, 0.6];

/** @type {(tag: string, properties?: object, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(seconds: number, decimals?: number) => string} */
function clock(seconds, decimals = 0) {
  const time = Number(seconds.toFixed(decimals));
  const [hours, minutes] = [Math.floor(time / 3600), Math.floor(time / 60) % 60];
  const rest = (time % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

/** @type {(fraction: number | null, decimals?: number) => string} */
const percent = (fraction, decimals = 0) => (fraction === null ? "–" : `${(100 * fraction).toFixed(decimals)}%`);

/** The first place in rising `values` that holds `least` or more. @type {(values: number[], least: number) => number} */
function firstFrom(values, least) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < least) low = middle + 1;
    else high = middle;
  }
  return low;
}
