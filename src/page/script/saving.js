// The files that are saved, and opening saved work.

const WORK_FORMAT = 1;
const workName = `${data.id}.turns.json`;

/** @type {(name: string, parts: BlobPart[]) => void} */
function download(name, parts) {
  element("a", { href: URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" })), download: name }).click();
}

/** A turn that was checked is certain, and no other is. @type {() => SavedWork} */
function savedWork() {
  const { turns, texts, owners } = steps.work;
  return {
    format: WORK_FORMAT,
    id: data.id,
    duration: data.duration,
    turns: turns.map(({ start, end, speaker, confidence, checked }) => ({ start, end, speaker: nameOf(speaker), confidence: checked ? 1 : Math.min(confidence, 0.999) })),
    words: words.map(({ start, end, endsCue }, i) => ({ word: texts[i], start, end, speaker: nameOf(owners[i]), ends_cue: endsCue })),
  };
}

/** @type {(message: string) => void} */
function markSaved(message) {
  saved = steps.work;
  settle();
  tell(message);
}

/** @type {(message?: string) => void} */
function saveWork(message = "") {
  download(workName, [JSON.stringify(savedWork()), "\n"]);
  markSaved(message);
}

/** A scorer would count a speaker twice where two of their turns overlap, so those are joined. */
function saveRttm() {
  /** @type {Turn[]} */
  const all = [];
  const lasts = new Map();
  for (const turn of steps.work.turns) {
    const last = lasts.get(turn.speaker);
    if (last?.end > turn.start) last.end = Math.max(last.end, turn.end);
    else lasts.set(turn.speaker, all[all.push({ ...turn }) - 1]);
  }
  download(`${data.id}.rttm`, all.map(({ start, end, speaker }) => `SPEAKER ${data.id} 1 ${start.toFixed(3)} ${(end - start).toFixed(3)} <NA> <NA> ${field(nameOf(speaker))} <NA> <NA>\n`));
  if (steps.work.texts.every((text, i) => text === saved.texts[i])) markSaved("");
  else tell("RTTM holds no words. Save your work too, to keep those that you mended.");
}

/** @type {(options: DocumentOptions) => Promise<void>} */
async function saveDocument(options) {
  try {
    const { bytes, extension } = await host.write(savedWork(), options);
    download(`${data.id}.${extension}`, [bytes]);
  } catch (error) {
    tell(`It could not be written: ${error.message}`);
  }
}

/** It is one more step, which can be undone. @type {(text: string) => Work} */
function openedWork(text) {
  /** @type {SavedWork} */
  let file;
  try {
    file = JSON.parse(text);
  } catch {
    refuse("That file is no saved work. Choose one that ends in .turns.json.");
  }
  /** @type {(own: {start: number, end: number, speaker: string}) => boolean} */
  const isSound = (own) => Number.isFinite(own?.start) && Number.isFinite(own.end) && own.start >= 0 && own.end >= own.start && typeof own.speaker === "string";
  if (!Array.isArray(file?.turns) || !file.turns.every(isSound)) refuse("That file has no turns that can be read.");
  if (file.format > WORK_FORMAT) refuse("That work was saved by a later version of whospoke.");
  if (Math.abs(file.duration - data.duration) > 0.1) refuse(`That work is of another recording, ${file.id}.`);
  const turns = file.turns.map((turn) => ({ ...turn, confidence: Number(turn.confidence ?? DOUBTFUL) })).sort((a, b) => a.start - b.start);
  const given = Array.isArray(file.words) ? file.words : [];
  if (given.length && (given.length !== words.length || !given.every((word) => isSound(word) && typeof word.word === "string"))) {
    refuse("That work has other words. Open it as the transcript, beside the recording.");
  }
  const checked = turns.filter((turn) => turn.confidence >= 1).map(({ start, end }) => [start, end]);
  const work = firstWork({ turns, checked, words: given.map((word) => [word.word, word.start, word.end, word.speaker, word.ends_cue]) });
  if (given.length || !words.length) return work;
  if (!turns.length) refuse("That work has no turns to give the words to.");
  /** @type {(turn: Turn, time: number) => number} */
  const gap = (turn, time) => Math.max(turn.start - time, time - turn.end, 0);
  const owners = words.map(({ anchor }) => work.turns.reduce((best, turn) => (gap(turn, anchor) < gap(best, anchor) ? turn : best)).speaker);
  return { ...work, owners, texts: steps.work.texts };
}

function watchWork() {
  /** @type {HTMLInputElement} */
  const input = byId("work-file");
  input.onchange = async () => {
    const text = await input.files[0]?.text();
    input.value = "";
    if (text !== undefined) edit(() => (saved = openedWork(text)), {});
  };
  addEventListener("storage", ({ key }) => {
    if (key !== storedAs) return;
    restore();
    show();
  }, { signal: closing.signal });
}
