// The turns as the user has corrected them, the edits, undo, and the files that are saved. No state is changed in place.

/**
 * @typedef {{start: number, end: number, speaker: string, confidence: number | null}} Turn
 *   `speaker` is a key of the state's speakers. A turn that the user gave to someone has no confidence.
 * @typedef {{name: string, colour: string}} Speaker
 * @typedef {{turns: Turn[], speakers: Map<string, Speaker>, selected: Turn | null}} State
 */

const PALETTE = 8;
/** No edit leaves a turn shorter than this, in seconds. */
const SHORTEST = 0.01;

/** @type {State} */
let state = {
  turns: data.turns,
  speakers: new Map(data.talk.map(({ speaker }, i) => [speaker, { name: speaker, colour: `--c${i % PALETTE}` }])),
  selected: null,
};
let saved = state;
/** @type {State[][]} */
const [past, future] = [[], []];

const isUnsaved = () => state.turns !== saved.turns || state.speakers !== saved.speakers;
/** @type {(seconds: number) => number} */
const rounded = (seconds) => Math.round(1000 * seconds) / 1000;
/** @type {(speaker: string) => string} */
const nameOf = (speaker) => state.speakers.get(speaker).name;
/** As one field of RTTM, in which `Ann Lee` and `Ann_Lee` are one name. @type {(name: string) => string} */
const field = (name) => name.replace(/[\s\p{Cc}]+/gu, "_");

/** A step that is `continued`, such as a name being typed, is undone with the one before. @type {(changes: object, continued?: boolean) => void} */
function commit(changes, continued = false) {
  if (!continued) past.push(state);
  future.length = 0;
  state = { ...state, ...changes };
  show();
}

/** Undoes or redoes. @type {(from: State[], to: State[]) => void} */
function travel(from, to) {
  if (!from.length) return;
  to.push(state);
  state = from.pop();
  show();
}

/** @type {(selected: Turn | null) => void} */
function select(selected) {
  state = { ...state, selected };
  showSelection();
}

/** In order, with one speaker's overlapping turns joined. @type {(turns: Turn[], owner?: (turn: Turn) => string) => Turn[]} */
function tidy(turns, owner = (turn) => turn.speaker) {
  const [all, lasts] = [[], new Map()];
  for (const turn of [...turns].sort((a, b) => a.start - b.start)) {
    const place = lasts.get(owner(turn));
    if (all[place]?.end > turn.start) all[place] = { ...all[place], end: Math.max(all[place].end, turn.end) };
    else lasts.set(owner(turn), all.push(turn) - 1);
  }
  return all;
}

/** Puts `parts` in the place of the selected turn, and selects the last. @type {(parts: Turn[], speakers?: Map<string, Speaker>, continued?: boolean) => void} */
function replaceSelected(parts, speakers = state.speakers, continued = false) {
  const [turns, last] = [tidy([...state.turns.filter((turn) => turn !== state.selected), ...parts]), parts.at(-1)];
  const selected = turns.find(({ speaker, start, end }) => speaker === last?.speaker && start <= last.start && last.end <= end);
  commit({ turns, speakers, selected: selected ?? null }, continued);
}

/** The speakers with one more, and that one's key. @type {() => [Map<string, Speaker>, string]} */
function withNewSpeaker() {
  const isTaken = (key) => state.speakers.has(key) || [...state.speakers.values()].some(({ name }) => name === key);
  let number = state.speakers.size + 1;
  while (isTaken(`S${number}`)) number++;
  return [new Map(state.speakers).set(`S${number}`, { name: `S${number}`, colour: `--c${(number - 1) % PALETTE}` }), `S${number}`];
}

/** Gives the selected turn to a speaker, or to a new one for "". @type {(key: string | undefined) => void} */
function assign(key) {
  if (!state.selected || key === undefined || key === state.selected.speaker) return;
  const [speakers, speaker] = key ? [state.speakers, key] : withNewSpeaker();
  replaceSelected([{ ...state.selected, speaker, confidence: null }], speakers);
}

/** Adds a second of speech where none was heard, to be moved and given to its speaker. @type {(time: number) => void} */
function addTurn(time) {
  const [first] = state.speakers.keys();
  const [speakers, speaker] = first === undefined ? withNewSpeaker() : [state.speakers, state.selected?.speaker ?? first];
  const start = rounded(Math.max(0, Math.min(time, duration - 1)));
  select(null);
  replaceSelected([{ start, end: rounded(Math.min(start + 1, duration)), speaker, confidence: null }], speakers);
}

/** @type {(time: number) => boolean} */
const canSplit = (time) => Boolean(state.selected) && state.selected.start + SHORTEST <= time && time <= state.selected.end - SHORTEST;

/** @type {(time: number) => void} */
function split(time) {
  if (canSplit(time)) replaceSelected([{ ...state.selected, end: rounded(time) }, { ...state.selected, start: rounded(time) }]);
}

/** An edge stops at its speaker's next turn. @type {(edge: "start" | "end", time: number, continued?: boolean) => void} */
function moveEdge(edge, time, continued = false) {
  const turn = state.selected;
  if (!turn) return;
  const own = state.turns.filter(({ speaker }) => speaker === turn.speaker);
  const place = own.indexOf(turn);
  const [least, most] = edge === "start" ? [own[place - 1]?.end ?? 0, turn.end - SHORTEST] : [turn.start + SHORTEST, own[place + 1]?.start ?? duration];
  replaceSelected([{ ...turn, [edge]: rounded(Math.max(least, Math.min(time, most))) }], state.speakers, continued);
}

/** @type {(from: string, into: string, continued?: boolean) => void} */
function merge(from, into, continued = false) {
  const turns = tidy(state.turns.map((turn) => (turn.speaker === from ? { ...turn, speaker: into } : turn)));
  commit({ turns, speakers: new Map([...state.speakers].filter(([key]) => key !== from)), selected: null }, continued);
}

/** @type {(key: string, name: string, continued: boolean) => void} */
function rename(key, name, continued) {
  commit({ speakers: new Map(state.speakers).set(key, { ...state.speakers.get(key), name }) }, continued);
}

/** Once a name is typed, a speaker who has it already takes this one's turns. @type {(key: string) => void} */
function mergeNamesakes(key) {
  const other = [...state.speakers.keys()].find((other) => other !== key && field(nameOf(other)) === field(nameOf(key)));
  if (other !== undefined) merge(key, other, true);
}

/** @type {(format: "rttm" | "json") => void} */
function save(format) {
  const turns = tidy(state.turns, (turn) => field(nameOf(turn.speaker))).map(({ start, end, speaker }) => ({ start, end, speaker: nameOf(speaker) }));
  const line = ({ start, end, speaker }) => `SPEAKER ${data.id} 1 ${start.toFixed(3)} ${(end - start).toFixed(3)} <NA> <NA> ${field(speaker)} <NA> <NA>\n`;
  const lines = format === "rttm" ? turns.map(line) : [JSON.stringify({ id: data.id, duration: data.duration, turns }), "\n"];
  element("a", { href: URL.createObjectURL(new Blob(lines, { type: "application/octet-stream" })), download: `${data.id}.${format === "rttm" ? format : "turns.json"}` }).click();
  saved = state;
  showSelection();
}
