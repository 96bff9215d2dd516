// The lanes, and what the pointer does in them. After an edit, only the turns that changed are drawn anew.

/** @type {Record<string, string>} */
const FAULTS = { miss: "Miss", false_alarm: "False alarm", confusion: "Confusion" };
/** In pixels: nobody can aim inside a narrower turn, and a press that moves less is a click. */
const [NARROW, SLIP] = [12, 5];
/** @type {Map<string, {label: HTMLElement, track: HTMLElement}>} */
const lanes = new Map();
/** @type {Map<Turn, HTMLElement>} */
const boxes = new Map();
/** The box of each error, by its kind and its start. @type {Map<string, HTMLElement>} */
const faultBoxes = new Map();
/** An edge that is held. The work changes only when it is let go. @type {{edge: "start" | "end", from: number, time: number | null} | null} */
let drag = null;
const handles = ["start", "end"].map((edge) => element("div", { className: `handle ${edge}`, title: `Drag to move the ${edge}` }));

/** @type {(label: Node | string, kind: string, style?: string) => {label: HTMLElement, track: HTMLElement}} */
function addTrack(label, kind, style = "") {
  const text = typeof label === "string" ? element("span", { title: label }, label) : label;
  return {
    label: byId("labels").appendChild(element("div", { className: `label ${kind}`, style }, text)),
    track: tracks.appendChild(element("div", { className: `track ${kind}`, style })),
  };
}

/** @type {(box: HTMLElement, start: number, end: number) => HTMLElement} */
function placed(box, start, end) {
  Object.assign(box.style, { left: `${(100 * start) / duration}%`, width: `${(100 * (end - start)) / duration}%` });
  Object.assign(box.dataset, { start, end });
  return Object.assign(box, { title: `${clock(start, 2)} to ${clock(end, 2)}` });
}

/** For turns that cannot be edited. @type {(label: string, kind: string, colour: string, spans: number[][]) => HTMLElement[]} */
function addFixedLane(label, kind, colour, spans) {
  const { track } = addTrack(label, kind, `--colour: var(${colour})`);
  return spans.filter(([start]) => start < duration).map(([start, end]) => track.appendChild(placed(element("div", { className: "turn" }), start, end)));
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
  const people = first.order.map((key) => first.speakers[key]);
  const order = [...people.map(({ name }) => name), null];
  for (const { name, partner, turns } of data.reference.speakers.sort((a, b) => order.indexOf(a.partner) - order.indexOf(b.partner))) {
    addFixedLane(name, "speaker reference", people[order.indexOf(partner)]?.colour ?? "--soft", turns);
  }
  addTrack("Errors", "heading");
  for (const [kind, label] of Object.entries(FAULTS)) {
    for (const box of addFixedLane(label, "fault", "--ink", data.reference.faults[kind])) faultBoxes.set(`${kind} ${box.dataset.start}`, box);
  }
}

/** A name counts once it is left or entered. @type {(key: string) => HTMLInputElement} */
function nameInput(key) {
  const input = element("input", { spellcheck: false, dir: "auto", ariaLabel: `Name of ${nameOf(key)}` });
  input.onblur = () => {
    const name = input.value.trim();
    input.value = nameOf(key);
    if (name !== nameOf(key)) edit((work) => COMMANDS.rename(work, words, key, name));
  };
  input.onkeydown = (event) => {
    if (event.key === "Escape") input.value = nameOf(key);
  };
  return input;
}

function showLanes() {
  const { order, speakers, turns } = steps.work;
  for (const key of order.filter((key) => !lanes.has(key))) {
    const [lane, place] = [addTrack(nameInput(key), "speaker"), 1 + lanes.size];
    byId("labels").children[place].before(lane.label);
    tracks.querySelectorAll(".track")[place].before(lane.track);
    lanes.set(key, lane);
  }
  for (const [key, lane] of lanes) {
    for (const part of Object.values(lane)) {
      part.hidden = !order.includes(key);
      part.style.setProperty("--colour", `var(${speakers[key]?.colour})`);
    }
    const input = lane.label.querySelector("input");
    if (input !== document.activeElement) input.value = speakers[key]?.name ?? "";
  }
  const current = new Set(turns);
  for (const [turn, old] of boxes) {
    if (!current.has(turn) && boxes.delete(turn)) old.remove();
  }
  for (const turn of turns.filter((turn) => !boxes.has(turn) && turn.start < duration)) {
    const className = `turn ${turn.checked ? "checked" : turn.confidence < DOUBTFUL ? "doubtful" : ""}`;
    boxes.set(turn, lanes.get(turn.speaker).track.appendChild(placed(element("div", { className }), turn.start, turn.end)));
  }
}

function markSelected() {
  const box = boxes.get(selectedTurn());
  tracks.querySelector(".selected")?.classList.remove("selected");
  for (const handle of handles) handle.remove();
  box?.classList.add("selected");
  box?.append(...handles);
  for (const [key, { track }] of lanes) track.classList.toggle("aimed", key === chosen.place?.speaker);
}

/** Goes to the lane above or below, and to its turn at the playhead if it has one. @type {(step: number) => void} */
function stepInLanes(step) {
  const { order, turns } = steps.work;
  const place = order.indexOf(chosen.place?.speaker ?? selectedTurn()?.speaker);
  const speaker = order[place < 0 ? 0 : (place + step + order.length) % order.length];
  const turn = turns.find((turn) => turn.speaker === speaker && holds(turn, now()));
  if (speaker) select(turn ? { turn: turn.id } : { place: { speaker, time: null } });
}

function cancelDrag() {
  const turn = selectedTurn();
  if (drag && turn) placed(boxes.get(turn), turn.start, turn.end);
  drag = null;
}

/** By its time and its lane, since a handle may lie over what was meant. @type {(x: number, y: number) => void} */
function clickLanes(x, y) {
  const [time, under] = [timeAt(x), document.elementsFromPoint(x, y)];
  const speaker = steps.work.order.find((key) => under.includes(lanes.get(key).track));
  const hit = steps.work.turns.filter((turn) => under.includes(boxes.get(turn))).sort((a, b) => a.end - a.start - (b.end - b.start));
  const turn = hit[0] ?? (handles.some((handle) => under.includes(handle)) && boxes.get(selectedTurn()).offsetWidth < NARROW ? selectedTurn() : undefined);
  select(turn ? { turn: turn.id } : speaker ? { place: { speaker, time } } : {});
  const box = boxes.get(turn) ?? under.find((own) => own.matches(".turn"));
  seek(box instanceof HTMLElement && box.offsetWidth < NARROW ? Number(box.dataset.start) : time);
  play();
}

function watchLanes() {
  let wasDragged = false;
  tracks.onpointerdown = ({ target, clientX, pointerId }) => {
    const edge = /** @type {const} */ (["start", "end"])[handles.findIndex((handle) => handle === target)];
    [drag, wasDragged] = [edge ? { edge, from: clientX, time: null } : null, false];
    if (drag) tracks.setPointerCapture(pointerId);
  };
  tracks.onpointermove = ({ clientX }) => {
    const turn = selectedTurn();
    if (!drag || !turn || (!wasDragged && Math.abs(clientX - drag.from) < SLIP)) return;
    const [least, most] = drag.edge === "start" ? [0, turn.end - 2 * SHORTEST] : [turn.start + 2 * SHORTEST, duration];
    [drag.time, wasDragged] = [Math.max(least, Math.min(turn[drag.edge] + (clientX - drag.from) / scale(), most)), true];
    const moved = { ...turn, [drag.edge]: drag.time };
    placed(boxes.get(turn), moved.start, moved.end);
  };
  tracks.onpointerup = () => {
    const { edge, time = null } = drag ?? {};
    cancelDrag();
    if (time !== null) edit((work) => COMMANDS.move(work, words, chosen.turn, edge, time));
  };
  tracks.onpointercancel = cancelDrag;
  tracks.onclick = ({ clientX, clientY }) => wasDragged || clickLanes(clientX, clientY);
}
