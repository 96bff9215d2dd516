// The buttons and keys, and the start.

/** By the id of their buttons. Each is told whether Shift is held. */
const ACTIONS = {
  play: () => (player.paused ? play() : player.pause()),
  previous: () => stepInTime(-1),
  next: () => stepInTime(1),
  doubt: (back) => review("doubt", back ? -1 : 1),
  error: (back) => review("error", back ? -1 : 1),
  "zoom-in": () => zoomBy(2),
  "zoom-out": () => zoomBy(0.5),
  "zoom-all": () => zoomBy(0),
  split: () => split(now()),
  "start-here": () => moveEdge("start", now()),
  "end-here": () => moveEdge("end", now()),
  add: () => addTurn(now()),
  remove: () => state.selected && replaceSelected([]),
  undo: (again) => (again ? travel(future, past) : travel(past, future)),
  redo: () => travel(future, past),
  save: () => save("rttm"),
  "save-json": () => save("json"),
};
const KEYS = {
  " ": "play", arrowleft: "previous", p: "previous", arrowright: "next", n: "next", l: "doubt", e: "error",
  "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "zoom-all",
  s: "split", "[": "start-here", "]": "end-here", a: "add", delete: "remove", backspace: "remove",
};
/** With Ctrl or Cmd. */
const SHORTCUTS = { z: "undo", y: "redo", s: "save" };

function showSelection() {
  const turn = state.selected;
  const options = [...state.speakers].map(([key, { name }], i) => new Option(i < 9 ? `${name} (${i + 1})` : name, key));
  const others = [...state.speakers].filter(([key]) => key !== turn?.speaker).map(([key, { name }]) => new Option(name, key));
  byId("speaker").replaceChildren(...options, new Option("A new speaker", ""));
  byId("speaker").selectedIndex = [...state.speakers.keys()].indexOf(turn?.speaker);
  byId("merge").replaceChildren(new Option("Merge into…", ""), ...others);
  for (const id of ["speaker", "merge", "start-here", "end-here", "remove"]) byId(id).disabled = !turn;
  [byId("undo").disabled, byId("redo").disabled, byId("unsaved").hidden] = [!past.length, !future.length, !isUnsaved()];
  const sureness = turn?.confidence === null ? "corrected" : `confidence ${turn?.confidence.toFixed(2)}`;
  byId("selection").textContent = turn ? `${clock(turn.start, 2)} to ${clock(turn.end, 2)}, ${sureness}` : "Click a turn to correct it";
  markSelected();
  showTime();
}

function show() {
  showLanes();
  showTables();
  showWords();
  showSelection();
  drawPlots();
}

/** @type {(event: KeyboardEvent) => void} */
function press(event) {
  const [{ target }, key] = [event, event.key.toLowerCase()];
  // Some keyboards give brackets with AltGr, which counts as Ctrl and Alt.
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (target.matches("input") && (key === "enter" || key === "escape" || (isShortcut && key === "s"))) target.blur();
  else if (target.matches(key === " " ? "input, select, button" : "input, select")) return;
  if (event.altKey && !"[]".includes(key)) return;
  const action = (isShortcut ? SHORTCUTS : KEYS)[key];
  if (action) ACTIONS[action](event.shiftKey);
  else if (!isShortcut && /^[1-9]$/.test(key)) assign([...state.speakers.keys()][key - 1]);
  else return;
  event.preventDefault();
}

function watchControls() {
  for (const [id, action] of Object.entries(ACTIONS)) {
    byId(id).onclick = (event) => {
      action(event.shiftKey);
      // After a click with the mouse, Space plays, and does not press the button again.
      if (event.detail) event.target.blur();
    };
  }
  byId("speaker").onchange = ({ target }) => (target.blur(), assign(target.value));
  byId("merge").onchange = ({ target }) => (target.blur(), target.value && merge(state.selected.speaker, target.value));
  byId("error").hidden = !data.reference;
  document.onkeydown = press;
  window.onbeforeunload = (event) => (isUnsaved() ? event.preventDefault() : undefined);
}

byId("warnings").append(...data.warnings.map((warning) => element("li", {}, `Warning: ${warning}`)));
addFixedTracks();
addWords();
show();
watchControls();
watchLanes();
watchView();
watchPlayer();
