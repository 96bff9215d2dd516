// The npm package, installed from its tarball outside the checkout, against the binary that Cargo built.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

const [root, folder] = [fileURLToPath(new URL("../..", import.meta.url)), mkdtempSync(`${tmpdir()}/whospoke-`)];
after(() => rmSync(folder, { recursive: true }));
execFileSync("npm", ["install", "--silent", "--offline", "--prefix", folder, `${root}/dist/${readdirSync(`${root}/dist`).find((name) => name.endsWith(".tgz"))}`]);
writeFileSync(`${folder}/use.mjs`, 'export * from "whospoke";');
const { diarize, label, Listener } = await import(pathToFileURL(`${folder}/use.mjs`));

const sample = `${root}/fixtures/conversation.wav`;
const binary = (...words) => execFileSync(process.env.WHOSPOKE ?? `${root}/target/debug/whospoke`, words);
const bytes = readFileSync(sample);
const samples = Float32Array.from(new Int16Array(Uint8Array.from(bytes.subarray(44)).buffer), (own) => own / 32768);
const found = await diarize(bytes, { id: "conversation" });

function assertSame(ours, theirs) {
  assert.deepEqual(ours.map((turn) => turn.speaker), theirs.map((turn) => turn.speaker));
  assert.ok(ours.every((turn, i) => Math.abs(turn.start - theirs[i].start) + Math.abs(turn.end - theirs[i].end) < 0.041));
}

test("a file, a blob and samples give the binary's turns", async () => {
  const shares = [];
  assertSame(found.turns, JSON.parse(binary("diarize", sample, "--format", "json")).turns);
  assert.deepEqual((await diarize(samples, { sampleRate: 16000, progress: (done) => shares.push(done) })).turns, found.turns);
  assert.ok(shares.length > 2 && shares.at(-1) === 1);
  const two = await diarize(new Blob([bytes]), { speakers: 2, name: { S1: "Ann" } });
  assert.deepEqual(two.talk.map((talk) => talk.speaker), ["Ann", "S2"]);
});

test("each built-in codec is read", async () => {
  for (const name of readdirSync(`${root}/fixtures/formats`).filter((name) => name !== "gsm.wav")) {
    const path = `${root}/fixtures/formats/${name}`;
    assert.equal((await diarize(readFileSync(path))).duration, JSON.parse(binary("diarize", path, "--format", "json")).duration, name);
  }
});

test("bad input is an error with a cause, and the package goes on", async () => {
  await assert.rejects(diarize(new Uint8Array()), /it is empty/);
  await assert.rejects(diarize(readFileSync(`${root}/fixtures/formats/gsm.wav`)), /only the whospoke command can ask ffmpeg/);
  await assert.rejects(diarize(bytes, { maxSpeakers: 0 }), /maxSpeakers is 0/);
  await assert.rejects(diarize(bytes, { speaker: 2 }), /unknown field `speaker`/);
  await assert.rejects(diarize("talk.mp3"), TypeError);
  await assert.rejects(label("{", found), /not valid JSON/);
  assert.equal((await diarize(bytes)).speakers, 3);
});

test("documents are the binary's", async () => {
  const words = { words: [{ word: "Hello.", start: 5, end: 6 }, { word: "<Hi>.", start: 9, end: 10 }] };
  writeFileSync(`${folder}/conversation.json`, JSON.stringify(words));
  writeFileSync(`${folder}/turns.json`, JSON.stringify(found));
  for (const format of ["txt", "csv", "eaf", "docx"]) {
    const theirs = binary("label", `${folder}/conversation.json`, "--turns", `${folder}/turns.json`, "--format", format);
    assert.deepEqual(Buffer.from(await label(words, found, { format })), theirs, format);
  }
  assert.equal(await label(words, [{ start: 0, end: 20, speaker: "Ann" }], { format: "md" }), "**Ann** [00:00:05]: Hello.\n\n**Ann** [00:00:09]: &lt;Hi&gt;.\n");
});

test("a stream gives the binary's decisions", () => {
  const [listener, turns] = [new Listener({ sampleRate: 16000 }), []];
  for (let at = 0; at < samples.length; at += 7000) turns.push(...listener.push(samples.subarray(at, at + 7000)));
  assertSame([...turns, ...listener.finish()], binary("listen", sample).toString().trim().split("\n").map(JSON.parse));
  assert.throws(() => listener.push(samples), /has finished/);
});
