// The editor's model, without a browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const script = readFileSync(new URL("../../src/page/script/model.js", import.meta.url), "utf8");
const { COMMANDS, Refusal, Steps, anchored, firstWork, withNewSpeaker } = new Function(`${script}; return { COMMANDS, Refusal, Steps, anchored, firstWork, withNewSpeaker }`)();

function opened(turns, given) {
  const work = firstWork({ turns: turns.map(([start, end, speaker]) => ({ start, end, speaker, confidence: 0.5 })), checked: [], words: given });
  return [work, anchored(given, work)];
}

const shown = ({ turns, speakers }) => turns.map(({ start, end, speaker }) => `${start}-${end} ${speakers[speaker].name}`).join(", ");
const said = ({ owners, speakers }) => owners.map((key) => speakers[key].name).join("");
const talk = () => opened([[0, 4, "A"], [3, 8, "B"]], [..."AAAABBBB"].map((who, i) => [` w${i}`, i, i + 0.9, who, false]));

function frozen(value) {
  if (value && typeof value === "object") Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

test("no edit changes a turn that it did not name, and all can be undone and redone", () => {
  const taken = new Set();
  for (let seed = 1; seed <= 150; seed++) {
    let state = seed;
    const below = (most) => (state = (state * 48271) % 2147483647) % most;
    const [time, one] = [() => below(3000) / 100, (all) => all[below(all.length || 1)]];
    const turns = Array.from({ length: 12 }, time).sort((a, b) => a - b).map((start) => [start, start + (1 + below(400)) / 100, one([..."ABC"])]);
    const [first, words] = opened(turns, turns.map(([start, end, who]) => [" word", start, end, who, true]));
    const [steps, seen] = [new Steps(frozen(first)), [JSON.stringify(first)]];
    for (let step = 0; step < 40; step++) {
      const work = below(10) ? steps.work : withNewSpeaker(steps.work);
      const [turn, key, other, from] = [one(work.turns) ?? {}, one(work.order), one(work.order), below(10)];
      const [only, ofKey] = [(own) => own.id === turn.id, (own) => own.speaker === key];
      const isCut = (own) => work.owners.slice(from, from + 2).includes(own.speaker) && own.end > words[from].start && own.start < Math.max(words[from].end, words[from + 1].end);
      const [name, given, isNamed] = one([
        ["give", [turn.id, key], only],
        ["check", [turn.id], only],
        ["remove", [turn.id], only],
        ["split", [turn.id, turn.start + below(200) / 100], only],
        ["move", [turn.id, one(["start", "end"]), time()], only],
        ["add", [key, time(), 34], () => false],
        ["merge", [key, other], ofKey],
        ["rename", [key, one(["A", "Ann", "B"])], ofKey],
        ["giveWords", [from, from + 1, key], isCut],
        ["mend", [from, `mended${step}`], () => false],
      ]);
      let next;
      try {
        next = frozen(COMMANDS[name](work, words, ...given));
      } catch (error) {
        assert.ok(error instanceof Refusal, error);
        continue;
      }
      const place = `seed ${seed}, step ${step}: ${name}`;
      assert.ok(work.turns.every((own) => isNamed(own) || next.turns.includes(own)), place);
      assert.ok(next.turns.every((own, i) => own.start < own.end && own.start >= (next.turns[i - 1]?.start ?? 0) && next.order.includes(own.speaker)), place);
      assert.equal(new Set(next.turns.map((own) => own.id)).size, next.turns.length, place);
      assert.ok(next.owners.length === words.length && next.owners.every((owner) => next.order.includes(owner)), place);
      if (next !== steps.work) seen.push(JSON.stringify(next));
      steps.take(next);
      taken.add(name);
    }
    for (const [isBack, expected] of [[true, seen.toReversed()], [false, seen]]) {
      for (const work of expected) {
        assert.equal(JSON.stringify(steps.work), work);
        steps.travel(isBack);
      }
    }
  }
  assert.deepEqual([...taken].sort(), Object.keys(COMMANDS).sort());
});

test("words follow their turn, and those of a turn that overlaps it stay", () => {
  const [work, words] = talk();
  const given = COMMANDS.give(withNewSpeaker(work), words, 1, "k2");
  assert.deepEqual([shown(given), said(given)], ["0-4 A, 3-8 S3", "AAAAS3S3S3S3"]);
  assert.equal(said(COMMANDS.move(work, words, 0, "end", 3)), "AAABBBBB");
  assert.equal(said(COMMANDS.give(COMMANDS.split(work, words, 1, 6), words, 2, "k0")), "AAAABBAA");
  assert.equal(said(COMMANDS.remove(work, words, 1)), "AAAABBBB");
});

test("a word just outside its turn goes with that turn", () => {
  const [work, words] = opened([[0, 2, "A"], [2, 4, "B"], [9, 10, "C"]], [[" so?", 2, 2.4, "A", true]]);
  assert.equal(said(COMMANDS.give(work, words, 0, "k2")), "C");
  assert.equal(said(COMMANDS.give(work, words, 1, "k2")), "A");
});

test("words that are given away take their time along", () => {
  const [work, words] = talk();
  const given = COMMANDS.giveWords(work, words, 5, 6, "k0");
  assert.deepEqual([shown(given), said(given)], ["0-4 A, 3-5 B, 5-6.9 A, 6.9-8 B", "AAAABAAB"]);
});
