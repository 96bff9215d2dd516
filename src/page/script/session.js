// The work as it stands, what is selected, and the copy that the browser keeps.

const STORED_FORMAT = 1;
const first = firstWork(data);
const words = anchored(data.words, first);
const steps = new Steps(first);
let saved = first;
/** The id of the selected turn; the first and last word that are selected; and an empty place in a lane. */
const chosen = { turn: /** @type {number | null} */ (null), words: /** @type {number[] | null} */ (null), place: /** @type {{speaker: string, time: number | null} | null} */ (null) };

/** The same result has the same key, in whatever page it is opened. */
const storedAs = (() => {
  let hash = 0;
  for (const letter of JSON.stringify([data.duration, data.turns, data.checked, data.words])) hash = (Math.imul(hash, 31) + letter.codePointAt(0)) >>> 0;
  return `whospoke ${data.id} ${hash}`;
})();

const isUnsaved = () => steps.work !== saved;
const selectedTurn = () => steps.work.turns.find((turn) => turn.id === chosen.turn);
/** @type {(speaker: string) => string} */
const nameOf = (speaker) => steps.work.speakers[speaker].name;

/** @type {(what: Partial<typeof chosen>) => void} */
function select(what) {
  Object.assign(chosen, { turn: null, words: null, place: null }, what);
  showSelection();
}

/** Takes a step, and may then select something. A refusal is told, and changes nothing. @type {(change: (work: Work) => Work, then?: Partial<typeof chosen>) => void} */
function edit(change, then) {
  try {
    steps.take(change(steps.work));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return tell(error.message);
  }
  if (then) Object.assign(chosen, { turn: null, words: null, place: null }, then);
  settle();
}

function settle() {
  tell("");
  store();
  show();
}

/** The same for a speaker's key, or for someone new as "". @type {(key: string, change: (work: Work, speaker: string) => Work, then?: Partial<typeof chosen>) => void} */
function editFor(key, change, then) {
  edit((work) => {
    const own = key ? work : withNewSpeaker(work);
    return change(own, key || own.order.at(-1));
  }, then);
}

/** Of the words, only what differs is kept. */
function store() {
  /** @type {(all: string[], old: string[]) => [number, string][]} */
  const changes = (all, old) => (all === old ? [] : all.flatMap((own, i) => (own === old[i] ? [] : [[i, own]])));
  const work = { ...steps.work, owners: changes(steps.work.owners, first.owners), texts: changes(steps.work.texts, first.texts) };
  try {
    if (steps.work === first) localStorage.removeItem(storedAs);
    else localStorage.setItem(storedAs, JSON.stringify({ format: STORED_FORMAT, work, isSaved: !isUnsaved() }));
  } catch {
    tell("This browser cannot keep your corrections, so save your work before you leave.");
  }
}

/** Takes over what an earlier visit or another tab has stored. Undo goes back from it. */
function restore() {
  /** @type {(old: string[], changes: [number, string][]) => string[]} */
  const patched = (old, changes) => Object.assign([...old], Object.fromEntries(changes));
  try {
    const { format, work, isSaved } = JSON.parse(localStorage.getItem(storedAs));
    if (format !== STORED_FORMAT) return;
    steps.take({ ...work, owners: patched(first.owners, work.owners), texts: patched(first.texts, work.texts) });
    if (isSaved) saved = steps.work;
    tell("Your corrections are as you left them.");
  } catch {
    // Nothing is stored, or the browser forbids it.
  }
}

/** Gives the selected words or turn to a speaker. @type {(key: string) => void} */
function give(key) {
  const [from, to] = [...(chosen.words ?? [])].sort((a, b) => a - b);
  editFor(key, (work, speaker) => (chosen.words ? COMMANDS.giveWords(work, words, from, to, speaker) : COMMANDS.give(work, words, chosen.turn, speaker)));
}

function addTurn() {
  const key = chosen.place?.speaker ?? selectedTurn()?.speaker ?? steps.work.order[0] ?? "";
  editFor(key, (work, speaker) => COMMANDS.add(work, words, speaker, chosen.place?.time ?? now(), duration), { turn: steps.work.nextId });
}
