// The lanes, and what the pointer does in them. After an edit, only the turns that changed are drawn anew.

const FAULTS = { miss: "Miss", false_alarm: "False alarm", confusion: "Confusion" };
/** Nobody can aim inside a turn that has fewer pixels. */
const NARROW = 12;
/** @type {Map<string, {label: HTMLElement, track: HTMLElement}>} */
const lanes = new Map();
/** @type {Map<Turn, HTMLElement>} */
const boxes = new Map();
const handles = ["start", "end"].map((edge) => element("div", { className: `handle ${edge}`, title: `Drag to move the ${edge}` }));

/** @type {(label: Node | string, kind: string, style?: string) => {label: HTMLElement, track: HTMLElement}} */
function addTrack(label, kind, style = "") {
  const text = typeof label === "string" ? element("span", { title: label }, label) : label;
  return {
    label: byId("labels").appendChild(element("div", { className: `label ${kind}`, style }, text)),
    track: tracks.appendChild(element("div", { className: `track ${kind}`, style })),
  };
}

/** @type {(start: number, end: number, confidence?: number | null) => HTMLElement} */
function box(start, end, confidence = null) {
  const style = `left: ${(100 * start) / duration}%; width: ${(100 * (end - start)) / duration}%`;
  const className = confidence !== null && confidence < DOUBTFUL ? "turn doubtful" : "turn";
  const made = element("div", { className, style, title: `${clock(start, 2)} to ${clock(end, 2)}` });
  Object.assign(made.dataset, { start, end });
  return made;
}

/** For turns that cannot be edited. @type {(label: string, kind: string, colour: string, spans: number[][]) => void} */
function addFixedLane(label, kind, colour, spans) {
  const { track } = addTrack(label, kind, `--colour: var(${colour})`);
  for (const [start, end] of spans.filter(([start]) => start < duration)) track.append(box(start, end));
}

/** @type {(label: string, height: number, plot: Plot) => void} */
function addPlot(label, height, plot) {
  plots.push([addTrack(label, "plot", `--height: ${height}px`).track.appendChild(element("canvas")), plot]);
}

function addFixedTracks() {
  addPlot("", 24, drawRuler);
  addPlot("Waveform", 84, drawWaveform);
  if (data.curve.times.length) addPlot("Changes", 84, drawCurve);
  if (!data.reference) return;
  addTrack("Reference", "heading");
  const order = [...state.speakers.keys(), null];
  for (const { name, partner, turns } of data.reference.speakers.sort((a, b) => order.indexOf(a.partner) - order.indexOf(b.partner))) {
    addFixedLane(name, "speaker reference", state.speakers.get(partner)?.colour ?? "--soft", turns);
  }
  addTrack("Errors", "heading");
  for (const [key, label] of Object.entries(FAULTS)) addFixedLane(label, "fault", "--ink", data.reference.faults[key]);
}

/** @type {(key: string) => HTMLInputElement} */
function nameInput(key) {
  const input = element("input", { placeholder: key, spellcheck: false });
  input.setAttribute("aria-label", `Name of ${key}`);
  let isTyping = false;
  input.oninput = () => {
    rename(key, input.value.trim() || key, isTyping);
    isTyping = true;
  };
  input.onblur = () => {
    if (isTyping) mergeNamesakes(key);
    isTyping = false;
  };
  return input;
}

function showLanes() {
  for (const [key, lane] of lanes) {
    for (const part of Object.values(lane)) part.hidden = !state.speakers.has(key);
  }
  for (const [key, { name, colour }] of state.speakers) {
    if (!lanes.has(key)) {
      const [lane, place] = [addTrack(nameInput(key), "speaker", `--colour: var(${colour})`), 1 + lanes.size];
      byId("labels").children[place].before(lane.label);
      tracks.querySelectorAll(".track")[place].before(lane.track);
      lanes.set(key, lane);
    }
    const input = lanes.get(key).label.firstChild;
    if (input !== document.activeElement) input.value = name;
  }
  const current = new Set(state.turns);
  for (const [turn, old] of boxes) {
    if (!current.has(turn) && boxes.delete(turn)) old.remove();
  }
  for (const turn of state.turns.filter((turn) => !boxes.has(turn) && turn.start < duration)) {
    const made = Object.assign(box(turn.start, turn.end, turn.confidence), { turn });
    boxes.set(turn, lanes.get(turn.speaker).track.appendChild(made));
  }
}

function markSelected() {
  tracks.querySelector(".selected")?.classList.remove("selected");
  for (const handle of handles) handle.remove();
  boxes.get(state.selected)?.classList.add("selected");
  boxes.get(state.selected)?.append(...handles);
}

function watchLanes() {
  let drag = null;
  tracks.onpointerdown = ({ target, pointerId }) => {
    drag = target.matches(".handle") ? { edge: target.matches(".start") ? "start" : "end", hasMoved: false } : null;
    if (drag) tracks.setPointerCapture(pointerId);
  };
  tracks.onpointermove = tracks.onpointerup = ({ type, clientX, pointerId }) => {
    if (!drag || !tracks.hasPointerCapture(pointerId) || (type === "pointerup" && !drag.hasMoved)) return;
    moveEdge(drag.edge, timeAt(clientX), drag.hasMoved);
    drag.hasMoved = true;
  };
  tracks.onclick = ({ target, clientX }) => {
    if (drag) return;
    const isNarrow = target.matches(".turn") && target.offsetWidth < NARROW;
    if (target.turn) select(target.turn);
    seek(isNarrow ? Number(target.dataset.start) : timeAt(clientX));
    play();
  };
}
