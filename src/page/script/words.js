// The transcript beside the lanes. Each cue has a row for each run of one speaker's words.

/** In seconds: how long a row stays lit after its last word, and how long scrolling by hand holds the pane still. */
const [AFTERGLOW, HOLD] = [0.3, 4];
/** The first word of each cue, and one past the last. */
const cueEdges = [0, ...words.flatMap((word, i) => (word.endsCue || i === words.length - 1 ? [i + 1] : []))];
const cueBoxes = cueEdges.slice(1).map(() => element("div"));
const wordSpans = words.map((_, i) => {
  const span = element("span", { className: "word" });
  span.dataset.word = String(i);
  return span;
});
let latestStart = 0;
const wordStarts = words.map((word) => (latestStart = Math.max(latestStart, word.start)));
/** @type {Work | undefined} */
let shownWork;
/** @type {{word?: HTMLElement, row?: HTMLElement, heldUntil: number}} */
const spoken = { heldUntil: 0 };

/** @type {(first: number, end: number) => HTMLElement} */
function wordRow(first, end) {
  const { name, colour } = steps.work.speakers[steps.work.owners[first]];
  const text = element("span", { dir: "auto" }, ...wordSpans.slice(first, end));
  return element("p", { style: `--colour: var(${colour})` }, element("b", {}, name), " ", element("time", {}, clock(words[first].start)), text);
}

/** Only the cues that changed are drawn anew. */
function showWords() {
  const { owners, texts, speakers } = steps.work;
  /** @type {(i: number) => boolean} */
  const isSame = (i) => shownWork?.texts[i] === texts[i] && shownWork.speakers[shownWork.owners[i]] === speakers[owners[i]];
  cueBoxes.forEach((box, cue) => {
    const own = Array.from({ length: cueEdges[cue + 1] - cueEdges[cue] }, (_, i) => cueEdges[cue] + i);
    if (own.every(isSame)) return;
    const starts = own.filter((i) => i === own[0] || owners[i] !== owners[i - 1]);
    for (const i of own) wordSpans[i].textContent = (starts.includes(i) ? " " : "") + (texts[i].trim() ? texts[i] : " ∅");
    box.replaceChildren(...starts.map((first, run) => wordRow(first, starts[run + 1] ?? cueEdges[cue + 1])));
  });
  shownWork = steps.work;
}

/** @type {(part: HTMLElement) => void} */
function scrollWordsTo(part) {
  pane.scrollTop += part.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}

/** @type {(time: number) => void} */
function showSpoken(time) {
  const place = firstFrom(wordStarts, time + 0.002) - 1;
  const isLit = place >= 0 && (time <= words[place].end + AFTERGLOW || (!words[place].endsCue && place + 1 < words.length));
  const word = isLit ? wordSpans[place] : undefined;
  const row = word?.closest("p");
  if (word === spoken.word && row === spoken.row) return;
  spoken.word?.classList.remove("heard");
  spoken.row?.classList.remove("spoken");
  word?.classList.add("heard");
  row?.classList.add("spoken");
  const isHeld = performance.now() < spoken.heldUntil || chosen.words || pane.querySelector("input");
  if (row && row !== spoken.row && !isHeld) scrollWordsTo(row);
  Object.assign(spoken, { word, row });
}

function addWords() {
  byId("transcript").hidden = !words.length;
  for (const box of cueBoxes) pane.append(box);
  const hold = () => (spoken.heldUntil = performance.now() + 1000 * HOLD);
  for (const kind of ["wheel", "touchmove"]) pane.addEventListener(kind, hold, { passive: true });
  // A press on the scroll bar, or one that starts a selection.
  pane.onpointerdown = hold;
}
