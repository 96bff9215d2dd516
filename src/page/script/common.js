// What the other scripts share. They put users' text in the page only as text.

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);
const duration = Math.max(data.duration, 0.001);
/** @type {HTMLAudioElement} */
const player = byId("player");
/** @type {HTMLElement[]} */
const [scroller, tracks, pane] = ["scroller", "tracks", "words"].map(byId);
/** Ends the listeners outside the editor when it is closed. */
const closing = new AbortController();
/** A turn under this confidence is drawn as doubtful, and a count under this probability is a guess. */
const [DOUBTFUL, SURE] = [0.5, 0.6];

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, properties?: object, ...children: (Node | string)[]) => HTMLElementTagNameMap[K]} */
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

/** @type {(message: string) => void} */
function tell(message) {
  byId("review").textContent = byId("review").title = message;
}
