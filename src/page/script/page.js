// The buttons and keys, and the start.

/** @type {(step: number) => (isFar: boolean) => void} */
const nudge = (step) => (isFar) => seek(Math.max(0, Math.min(now() + (isFar ? 10 : 1) * step, duration)));
/** @type {(edge: "start" | "end") => () => void} */
const moveHere = (edge) => () => edit((work) => COMMANDS.move(work, words, chosen.turn, edge, now()));
/** @type {(isBack: boolean) => void} */
function travel(isBack) {
  steps.travel(isBack);
  chosen.place = null;
  settle();
}

/** @type {(input?: HTMLInputElement) => void} */
function typeOver(input) {
  input?.focus();
  input?.select();
}

/** By the id of their buttons, where they have one. Each is told whether Shift is held. @type {Record<string, (isShifted: boolean) => void>} */
const ACTIONS = {
  play: () => (player.paused ? play() : player.pause()),
  previous: () => stepInTime(-1),
  next: () => stepInTime(1),
  above: () => stepInLanes(-1),
  below: () => stepInLanes(1),
  earlier: nudge(-0.1),
  later: nudge(0.1),
  doubt: (back) => review("doubt", back ? -1 : 1),
  error: (back) => review("error", back ? -1 : 1),
  "zoom-in": () => zoomBy(2),
  "zoom-out": () => zoomBy(0.5),
  "zoom-all": () => zoomBy(0),
  speaker: chooseSpeaker,
  merge: chooseMerge,
  more: chooseFile,
  check: () => edit((work) => COMMANDS.check(work, words, chosen.turn)),
  split: () => edit((work) => COMMANDS.split(work, words, chosen.turn, now()), { turn: steps.work.nextId }),
  "start-here": moveHere("start"),
  "end-here": moveHere("end"),
  add: addTurn,
  remove: () => edit((work) => COMMANDS.remove(work, words, chosen.turn), {}),
  rename: () => typeOver(lanes.get(selectedTurn()?.speaker ?? chosen.place?.speaker ?? steps.work.order[0])?.label.querySelector("input")),
  enter: enterWords,
  find: () => typeOver(byId("search")),
  mend: mendWord,
  cancel: () => (drag ? cancelDrag() : select({})),
  undo: (again) => travel(!again),
  redo: () => travel(false),
  save: (isWhole) => (isWhole ? saveWork() : saveRttm()),
  "save-json": () => saveWork(),
};
/** @type {Record<string, string>} */
const KEYS = {
  " ": "play", arrowleft: "previous", p: "previous", arrowright: "next", n: "next", arrowup: "above", arrowdown: "below",
  ",": "earlier", "<": "earlier", ".": "later", ">": "later", l: "doubt", e: "error", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "zoom-all",
  g: "speaker", m: "merge", f: "more", c: "check", s: "split", "[": "start-here", "]": "end-here", a: "add", delete: "remove", backspace: "remove",
  r: "rename", w: "enter", "/": "find", t: "mend", escape: "cancel",
};
/** With Ctrl or Cmd. @type {Record<string, string>} */
const SHORTCUTS = { z: "undo", y: "redo", s: "save" };

/** What a key would act on. @type {() => string} */
function described() {
  const [turn, { words: picked, place }] = [selectedTurn(), chosen];
  if (picked) return picked[0] === picked[1] ? "1 word is selected" : `${Math.abs(picked[1] - picked[0]) + 1} words are selected`;
  if (place) return `The lane of ${nameOf(place.speaker)}, where Add makes a turn`;
  if (!turn) return "Click a turn to correct it";
  return `${nameOf(turn.speaker)}, ${clock(turn.start, 2)} to ${clock(turn.end, 2)}, ${turn.checked ? "checked" : `confidence ${turn.confidence.toFixed(2)}`}`;
}

function showSelection() {
  const turn = selectedTurn();
  if (!steps.work.order.includes(chosen.place?.speaker)) chosen.place = null;
  for (const id of ["check", "split", "start-here", "end-here", "remove"]) byId(id).disabled = !turn;
  [byId("speaker").disabled, byId("merge").disabled] = [!turn && !chosen.words, !turn && !chosen.place];
  [byId("undo").disabled, byId("redo").disabled, byId("unsaved").hidden] = [!steps.past.length, !steps.future.length, !isUnsaved()];
  [byId("check").ariaPressed, byId("selection").textContent] = [String(Boolean(turn?.checked)), described()];
  markSelected();
  markWords("picked", chosen.words ? [chosen.words] : []);
  showTime();
}

function show() {
  showLanes();
  showTables();
  showWords();
  findWords();
  showSelection();
  drawPlots();
}

/** @type {(event: KeyboardEvent) => void} */
function press(event) {
  const [target, key] = [/** @type {HTMLElement} */ (event.target), event.key.toLowerCase()];
  // Some keyboards give brackets with AltGr, which counts as Ctrl and Alt.
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (event.isComposing || (event.altKey && !"[]".includes(key))) return;
  if (target.id === "search" && key === "enter") return nextMatch(event.shiftKey);
  if (target.matches("input")) {
    const ends = key === "enter" || key === "escape" || (isShortcut && key === "s");
    if (ends && pane.contains(target) && chosen.words) pane.focus();
    else if (ends) target.blur();
    if (!isShortcut || key !== "s") return;
  } else if (key === " " && target.matches("button, summary")) return;
  const [action, speaker] = [(isShortcut ? SHORTCUTS : KEYS)[key], !isShortcut && /^[1-9]$/.test(key) && steps.work.order[Number(key) - 1]];
  // Nothing else may change the turn whose edge is held.
  if (drag && action !== "cancel") return;
  if (target === pane && key === "escape") pane.blur();
  if (target === pane && pressInWords(event)) event.preventDefault();
  else if (action || speaker) {
    event.preventDefault();
    if (action) ACTIONS[action](event.shiftKey);
    else give(speaker || "");
  }
}

function watchControls() {
  const { signal } = closing;
  for (const [id, action] of Object.entries(ACTIONS).filter(([id]) => byId(id)?.matches("button"))) {
    /** @type {HTMLElement} */
    const button = byId(id);
    button.onclick = (event) => {
      // After a click with the mouse, Space plays, and does not press the button again.
      if (event.detail) button.blur();
      action(event.shiftKey);
    };
  }
  byId("error").hidden = !data.reference;
  document.addEventListener("keydown", press, { signal });
  addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault(), { signal });
}

byId("title").textContent = data.id;
byId("warnings").append(...data.warnings.map((warning) => element("li", {}, `Warning: ${warning}`)));
restore();
addFixedTracks();
addWords();
show();
watchControls();
watchLanes();
watchWords();
watchWork();
watchView();
watchPlayer();
window.editor = { isUnsaved, close: () => closing.abort() };
