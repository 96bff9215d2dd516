// JavaScript's manners for the engine. `index.d.ts` describes each call.

import start, * as engine from "./engine.js";

const url = new URL("engine_bg.wasm", import.meta.url);
// The name is not a literal, so that a bundler for browsers leaves it alone.
const files = "node:fs/promises";
await start({ module_or_path: url.protocol === "file:" ? (await import(/* webpackIgnore: true */ /* @vite-ignore */ files)).readFile(url) : url });

/** @type {(given: unknown) => Promise<Uint8Array>} */
async function bytesOf(given) {
  if (given instanceof Uint8Array) return given;
  if (given instanceof ArrayBuffer) return new Uint8Array(given);
  if (given instanceof Blob) return new Uint8Array(await given.arrayBuffer());
  throw new TypeError("give a file’s bytes, as a Uint8Array, an ArrayBuffer or a Blob");
}

/** @type {typeof import("./index.d.ts").diarize} */
export async function diarize(audio, { sampleRate, progress, ...options } = {}) {
  if (!(audio instanceof Float32Array)) return JSON.parse(engine.diarizeFile(await bytesOf(audio), JSON.stringify(options), progress));
  if (!sampleRate) throw new TypeError("samples need a sampleRate");
  return JSON.parse(engine.diarizeSamples(audio, sampleRate, JSON.stringify(options), progress));
}

/** @type {(transcript: import("./index.d.ts").Transcript, turns: import("./index.d.ts").Turns, options?: import("./index.d.ts").LabelOptions) => Promise<string | Uint8Array>} */
export async function label(transcript, turns, { warn = console.warn, ...options } = {}) {
  const isFile = [Uint8Array, ArrayBuffer, Blob].some((kind) => transcript instanceof kind);
  const words = isFile ? await bytesOf(transcript) : new TextEncoder().encode(typeof transcript === "string" ? transcript : JSON.stringify(transcript));
  const given = Array.isArray(turns) ? { turns } : turns;
  const id = typeof given === "object" && "id" in given ? given.id : undefined;
  const bytes = engine.label(words, typeof given === "string" ? given : JSON.stringify(given), JSON.stringify({ id, ...options }), warn);
  return options.format === "docx" ? bytes : new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

export class Listener {
  /** @type {engine.Listener | null} */
  #own;

  /** @param {import("./index.d.ts").ListenOptions} options */
  constructor(options) {
    this.#own = new engine.Listener(JSON.stringify(options ?? {}));
  }

  #open() {
    if (!this.#own) throw new Error("this listener has finished; make another for a new stream");
    return this.#own;
  }

  /** @type {(samples: Float32Array) => import("./index.d.ts").LiveTurn[]} */
  push(samples) {
    if (!(samples instanceof Float32Array)) throw new TypeError("give the samples as a Float32Array");
    return JSON.parse(this.#open().push(samples));
  }

  /** @type {() => import("./index.d.ts").LiveTurn[]} */
  finish() {
    const turns = this.#open().finish();
    this.#own = null;
    return JSON.parse(turns);
  }
}
