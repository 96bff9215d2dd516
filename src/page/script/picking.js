// Selecting, mending and finding words.

/** The word that was last clicked or reached by a key. */
let caret = 0;
/** The first and last word of each match. @type {number[][]} */
let matches = [];

/** @type {(node: Node | EventTarget | null) => number} */
function wordAt(node) {
  const part = node instanceof Text ? node.parentElement : node;
  return part instanceof HTMLElement ? Number(part.dataset.word ?? -1) : -1;
}

/** @type {(kind: string, ranges: number[][]) => void} */
function markWords(kind, ranges) {
  for (const span of pane.querySelectorAll(`.${kind}`)) span.classList.remove(kind);
  for (const range of ranges) {
    for (const span of wordSpans.slice(Math.min(...range), Math.max(...range) + 1)) span.classList.add(kind);
  }
}

/** @type {(from: number, to: number) => void} */
function pick(from, to) {
  caret = to;
  select({ words: [from, to] });
  const [word, view] = [wordSpans[to], pane].map((own) => own.getBoundingClientRect());
  if (word.top < view.top || word.bottom > view.bottom) scrollWordsTo(wordSpans[to]);
}

/** Plays from a word, and selects its turn. @type {(index: number) => void} */
function playWord(index) {
  const own = steps.work.turns.filter((turn) => turn.speaker === steps.work.owners[index]);
  [caret, spoken.heldUntil] = [index, 0];
  select({ turn: own.find((turn) => holds(turn, words[index].anchor) || holds(turn, middleOf(words[index])))?.id ?? null });
  seek(words[index].start);
  play();
}

function mendWord() {
  if (!words.length || pane.querySelector("input")) return;
  const [index, old] = [caret, steps.work.texts[caret].trim()];
  const input = element("input", { value: old, dir: "auto", ariaLabel: "The word’s text" });
  player.pause();
  wordSpans[index].hidden = true;
  wordSpans[index].after(input);
  input.onkeydown = (event) => {
    if (event.key === "Escape") input.value = old;
  };
  input.onblur = () => {
    input.onblur = null;
    input.remove();
    wordSpans[index].hidden = false;
    edit((work) => COMMANDS.mend(work, words, index, input.value));
  };
  typeOver(input);
}

/** Across words, and whatever their case and accents. */
function findWords() {
  /** @type {(text: string) => string} */
  const bare = (text) => text.normalize("NFD").replace(/[\p{M}\p{P}]/gu, "").toLowerCase();
  const wanted = bare(byId("search").value).trim();
  const texts = wanted ? steps.work.texts.map(bare) : [];
  let length = 0;
  const [ends, all] = [texts.map((text) => (length += text.length)), texts.join("")];
  matches = [];
  for (let at = all.indexOf(wanted); wanted && at >= 0; at = all.indexOf(wanted, at + wanted.length)) {
    matches.push([firstFrom(ends, at + 1), firstFrom(ends, at + wanted.length)]);
  }
  markWords("match", matches);
  byId("matches").textContent = wanted ? `${matches.length} found` : "";
}

/** @type {(isBack: boolean) => void} */
function nextMatch(isBack) {
  const from = chosen.words?.[0] ?? -1;
  const match = isBack ? (matches.findLast(([first]) => first < from) ?? matches.at(-1)) : (matches.find(([first]) => first > from) ?? matches[0]);
  if (!match) return;
  pick(match[0], match[1]);
  seek(words[match[0]].start);
  byId("matches").textContent = `${matches.indexOf(match) + 1} of ${matches.length}`;
}

function enterWords() {
  const place = Math.max(firstFrom(wordStarts, now() + 0.002) - 1, 0);
  pane.focus();
  if (words.length && !chosen.words) pick(place, place);
}

/** Says whether the key was for the words. @type {(event: KeyboardEvent) => boolean} */
function pressInWords({ key, shiftKey }) {
  const cue = firstFrom(cueEdges, caret + 1) - 1;
  const to = { ArrowLeft: caret - 1, ArrowRight: caret + 1, ArrowUp: cueEdges[cue - 1] ?? 0, ArrowDown: cueEdges[cue + 1] }[key];
  if (key === "Enter") playWord(Math.min(...(chosen.words ?? [caret])));
  if (to === undefined) return key === "Enter";
  const place = Math.max(0, Math.min(to, words.length - 1));
  pick(shiftKey ? (chosen.words?.[0] ?? caret) : place, place);
  return true;
}

function watchWords() {
  /** The words that the browser's own selection touches, as a drag or a long press makes it. */
  const dragged = () => {
    const selection = getSelection();
    if (selection.isCollapsed || !pane.contains(selection.anchorNode)) return [];
    const range = selection.getRangeAt(0);
    const all = cueBoxes.filter((box) => range.intersectsNode(box)).flatMap((box) => [...box.querySelectorAll(".word")]).filter((span) => range.intersectsNode(span));
    // An end that only touches a word's edge, or the space before it, does not select it.
    const isBefore = wordAt(range.startContainer) >= 0 && range.startOffset >= range.startContainer.textContent.length;
    const isAfter = wordAt(range.endContainer) >= 0 && !range.endContainer.textContent.slice(0, range.endOffset).trim();
    return all.slice(Number(isBefore), all.length - Number(isAfter)).map(wordAt);
  };
  document.addEventListener("selectionchange", () => {
    const all = dragged();
    if (all.length) select({ words: [all[0], (caret = all.at(-1))] });
  }, { signal: closing.signal });
  pane.onmousedown = (event) => (event.shiftKey || event.detail > 1) && wordAt(event.target) >= 0 ? event.preventDefault() : undefined;
  pane.onclick = ({ target, shiftKey }) => {
    const [index, all] = [wordAt(target), dragged()];
    if (all.length) pick(all[0], all.at(-1));
    else if (index >= 0 && shiftKey) pick(chosen.words?.[0] ?? caret, index);
    else if (index >= 0) playWord(index);
    if (all.length) getSelection().removeAllRanges();
    // After a plain click, the arrows go on from turn to turn.
    if (!chosen.words) pane.blur();
  };
  pane.ondblclick = ({ target }) => wordAt(target) >= 0 && mendWord();
  byId("search").oninput = findWords;
}
