// The work, and the few commands that change it. Each gives a new work, or throws a `Refusal`. None knows the page.

const PALETTE = 8;
/** In seconds: the shortest turn that an edit may leave, a new turn, and how far a word may lie from its turn. */
const [SHORTEST, NEW_TURN, WORD_REACH] = [0.01, 1, 2];

class Refusal extends Error {}

/** @type {(reason: string) => never} */
function refuse(reason) {
  throw new Refusal(reason);
}

/** @type {(seconds: number) => number} */
const rounded = (seconds) => Math.round(1000 * seconds) / 1000;
/** As one field of RTTM, in which `Ann Lee` and `Ann_Lee` are one name. @type {(name: string) => string} */
const field = (name) => name.normalize().replace(/[\s\p{Cc}]+/gu, "_");
/** @type {(span: {start: number, end: number}) => number} */
const middleOf = ({ start, end }) => (start + end) / 2;
/** @type {(span: {start: number, end: number}, time: number) => boolean} */
const holds = ({ start, end }, time) => start <= time && time < end;

/** The first place in rising `values` that holds `least` or more. @type {(values: number[], least: number) => number} */
function firstFrom(values, least) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < least) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {(given: Pick<Content, "turns" | "checked" | "words">) => Work} */
function firstWork({ turns, checked, words }) {
  const names = [...new Set([...turns.map((turn) => turn.speaker), ...words.map((word) => word[3])])];
  const [keys, sure] = [new Map(names.map((name, i) => [name, `k${i}`])), new Set(checked.map(String))];
  return {
    turns: turns.map(({ start, end, speaker, confidence }, id) => ({ id, start, end, speaker: keys.get(speaker), confidence, checked: sure.has(`${start},${end}`) })),
    speakers: Object.fromEntries(names.map((name, i) => [`k${i}`, { name, colour: `--c${i % PALETTE}` }])),
    order: [...keys.values()],
    owners: words.map((word) => keys.get(word[3])),
    texts: words.map((word) => word[0]),
    nextId: turns.length,
  };
}

/** A word just outside its speaker's turn goes where that turn goes. @type {(given: GivenWord[], work: Work) => Word[]} */
function anchored(given, work) {
  const lanes = new Map(work.order.map((key) => [key, work.turns.filter((turn) => turn.speaker === key)]));
  const ends = new Map([...lanes].map(([key, turns]) => [key, turns.map((turn) => turn.end)]));
  return given.map(([, start, end, , endsCue], i) => {
    const [middle, owner] = [middleOf({ start, end }), work.owners[i]];
    const next = firstFrom(ends.get(owner), middle);
    const inside = lanes.get(owner).slice(Math.max(next - 1, 0), next + 1).map((turn) => Math.max(turn.start, Math.min(middle, turn.end - 0.001)));
    const [anchor = middle] = inside.filter((time) => Math.abs(time - middle) <= WORD_REACH).sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle));
    return { start, end, anchor, endsCue };
  });
}

/** @type {(work: Work, id: number | null) => Turn} */
const turnOf = (work, id) => work.turns.find((turn) => turn.id === id) ?? refuse("Select a turn first.");

/**
 * Puts the `made` turns in the place of the `old` ones. A word there whose speaker no longer speaks goes to one who does.
 * @type {(work: Work, words: Word[], old: Turn[], made: Turn[]) => Work}
 */
function replaced(work, words, old, made) {
  const turns = [...work.turns.filter((turn) => !old.includes(turn)), ...made].sort((a, b) => a.start - b.start || a.id - b.id);
  const changed = [...made, ...old];
  const [from, to] = [Math.min(...changed.map((turn) => turn.start)) - WORD_REACH, Math.max(...changed.map((turn) => turn.end)) + WORD_REACH];
  const near = [...made, ...turns.filter((turn) => turn.start < to && turn.end > from)];
  const owners = work.owners.map((owner, i) => {
    if (words[i].anchor < from || words[i].anchor > to) return owner;
    const middle = middleOf(words[i]);
    /** @type {(turn: Turn) => boolean} */
    const covers = (turn) => holds(turn, words[i].anchor) || holds(turn, middle);
    if (!changed.some(covers) || near.some((turn) => turn.speaker === owner && covers(turn))) return owner;
    return (made.find(covers) ?? near.find((turn) => holds(turn, middle)) ?? near.find(covers))?.speaker ?? owner;
  });
  return { ...work, turns, owners, nextId: Math.max(work.nextId, ...made.map((turn) => turn.id + 1)) };
}

/** The new speaker is the last in order. @type {(work: Work) => Work} */
function withNewSpeaker(work) {
  const [place, names] = [Object.keys(work.speakers).length, work.order.map((key) => work.speakers[key].name)];
  let number = work.order.length + 1;
  while (names.includes(`S${number}`)) number++;
  return { ...work, order: [...work.order, `k${place}`], speakers: { ...work.speakers, [`k${place}`]: { name: `S${number}`, colour: `--c${place % PALETTE}` } } };
}

/** Each takes the work and the words, and changes only the turns that it is given. A new turn gets `nextId`. */
const COMMANDS = {
  /** @type {(work: Work, words: Word[], id: number, speaker: string) => Work} */
  give(work, words, id, speaker) {
    const turn = turnOf(work, id);
    return replaced(work, words, [turn], [{ ...turn, speaker, checked: true }]);
  },

  /** @type {(work: Work, words: Word[], id: number) => Work} */
  check(work, _words, id) {
    const turn = turnOf(work, id);
    return { ...work, turns: work.turns.map((own) => (own === turn ? { ...turn, checked: !turn.checked } : own)) };
  },

  /** It ends where its speaker's next turn starts, or at the `limit`. @type {(work: Work, words: Word[], speaker: string, time: number, limit: number) => Work} */
  add(work, words, speaker, time, limit) {
    const [start, own] = [rounded(Math.max(time, 0)), work.turns.filter((turn) => turn.speaker === speaker)];
    if (own.some((turn) => holds(turn, start))) refuse(`${work.speakers[speaker].name} already speaks there. Pick an empty place in a lane.`);
    const end = rounded(Math.min(start + NEW_TURN, own.find((turn) => turn.start > start)?.start ?? limit, limit));
    if (end - start < SHORTEST) refuse("There is no room for a turn there.");
    return replaced(work, words, [], [{ id: work.nextId, start, end, speaker, confidence: 1, checked: true }]);
  },

  /** @type {(work: Work, words: Word[], id: number) => Work} */
  remove: (work, words, id) => replaced(work, words, [turnOf(work, id)], []),

  /** @type {(work: Work, words: Word[], id: number, time: number) => Work} */
  split(work, words, id, time) {
    const [turn, at] = [turnOf(work, id), rounded(time)];
    if (at < turn.start + SHORTEST || at > turn.end - SHORTEST) refuse("The playhead is not inside the turn.");
    return replaced(work, words, [turn], [{ ...turn, end: at }, { ...turn, id: work.nextId, start: at }]);
  },

  /** An edge stops at its speaker's next turn. @type {(work: Work, words: Word[], id: number, edge: "start" | "end", time: number) => Work} */
  move(work, words, id, edge, time) {
    const turn = turnOf(work, id);
    const own = work.turns.filter(({ speaker }) => speaker === turn.speaker);
    const at = edge === "start"
      ? Math.max(time, 0, ...own.map(({ end }) => end).filter((end) => end <= turn.start))
      : Math.min(time, ...own.map(({ start }) => start).filter((start) => start >= turn.end));
    const moved = { ...turn, [edge]: rounded(at) };
    if (moved.end - moved.start < SHORTEST) refuse("A turn cannot end before it starts.");
    return moved[edge] === turn[edge] ? work : replaced(work, words, [turn], [moved]);
  },

  /** @type {(work: Work, words: Word[], from: string, into: string) => Work} */
  merge: (work, _words, from, into) => ({
    ...work,
    turns: work.turns.map((turn) => (turn.speaker === from ? { ...turn, speaker: into } : turn)),
    owners: work.owners.map((owner) => (owner === from ? into : owner)),
    order: work.order.filter((key) => key !== from || key === into),
  }),

  /** A speaker who has the name already takes this one's turns. @type {(work: Work, words: Word[], key: string, name: string) => Work} */
  rename(work, words, key, name) {
    const other = work.order.find((other) => other !== key && field(work.speakers[other].name) === field(name));
    if (other) return COMMANDS.merge(work, words, key, other);
    return name && name !== work.speakers[key].name ? { ...work, speakers: { ...work.speakers, [key]: { ...work.speakers[key], name } } } : work;
  },

  /** Their time is cut out of their old speakers' turns. @type {(work: Work, words: Word[], first: number, last: number, speaker: string) => Work} */
  giveWords(work, words, first, last, speaker) {
    const [chosen, losers] = [words.slice(first, last + 1), new Set(work.owners.slice(first, last + 1))];
    if (losers.size === 1 && losers.has(speaker)) return work;
    const start = chosen.reduce((least, word) => Math.min(least, word.start), Infinity);
    const end = rounded(chosen.reduce((most, word) => Math.max(most, word.end), start + SHORTEST));
    const old = work.turns.filter((turn) => losers.has(turn.speaker) && turn.start < end && turn.end > start);
    /** What is left of a turn beside them is kept if another of its words lies there. @type {(part: Turn) => boolean} */
    const isSpoken = (part) => part.end - part.start >= NEW_TURN || words.some((word, i) => (i < first || i > last) && work.owners[i] === part.speaker && holds(part, word.anchor));
    const rests = old.flatMap((turn) => [{ ...turn, end: start }, { ...turn, start: end }]).filter((part) => part.end - part.start >= SHORTEST && isSpoken(part));
    const made = [{ start, end, speaker, confidence: 1, checked: true }, ...rests].map((turn, i) => ({ ...turn, id: work.nextId + i }));
    return { ...replaced({ ...work, owners: [] }, [], old, made), owners: work.owners.map((owner, i) => (first <= i && i <= last ? speaker : owner)) };
  },

  /** @type {(work: Work, words: Word[], index: number, text: string) => Work} */
  mend(work, _words, index, text) {
    const mended = work.texts[index].match(/^\s*/)[0] + text.trim();
    return mended === work.texts[index] ? work : { ...work, texts: work.texts.with(index, mended) };
  },
};

/** The works that an editor has had, for undo and redo. */
class Steps {
  /** @type {Work[]} */
  past = [];
  /** @type {Work[]} */
  future = [];

  /** @param {Work} work */
  constructor(work) {
    this.work = work;
  }

  /** @param {Work} work */
  take(work) {
    if (work === this.work) return;
    this.past.push(this.work);
    [this.work, this.future] = [work, []];
  }

  /** @param {boolean} isBack */
  travel(isBack) {
    const [from, to] = isBack ? [this.past, this.future] : [this.future, this.past];
    if (!from.length) return;
    to.push(this.work);
    this.work = from.pop();
  }
}
