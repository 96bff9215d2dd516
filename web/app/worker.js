// Runs one call of the engine, away from the page.

/** The header of 16-bit mono at 16 kHz. @type {(bytes: number) => ArrayBuffer} */
function wavHeader(bytes) {
  const [riff, wave, fmt, data] = ["RIFF", "WAVE", "fmt ", "data"].map((name) => new Uint32Array(new TextEncoder().encode(name).buffer)[0]);
  return Uint32Array.of(riff, 36 + bytes, wave, fmt, 16, 0x10001, 16000, 32000, 0x100002, data, bytes).buffer;
}

/** @type {(file: Blob) => Promise<Uint8Array>} */
const bytesOf = async (file) => new Uint8Array(await file.arrayBuffer());

const CALLS = {
  /** @type {(audio: Blob, transcript: Blob | undefined, options: object) => Promise<{content: string, sound: Blob}>} */
  async diarize(audio, transcript, options) {
    /** @type {Blob[]} */
    const blocks = [];
    let told = 0;
    /** @type {(done: number) => void} */
    const progress = (done) => {
      if (done >= told + 0.005) postMessage({ done: (told = done) });
    };
    /** Each block leaves the worker's memory at once. @type {(samples: Int16Array<ArrayBuffer>) => number} */
    const play = (samples) => blocks.push(new Blob([samples]));
    const content = wasm_bindgen.editorContent(await bytesOf(audio), transcript && (await bytesOf(transcript)), JSON.stringify(options), progress, play);
    return { content, sound: new Blob([wavHeader(blocks.reduce((sum, block) => sum + block.size, 0)), ...blocks], { type: "audio/wav" }) };
  },
  /** @type {(work: SavedWork, options: DocumentOptions) => {bytes: Uint8Array, extension: string}} */
  write: (work, options) => ({
    bytes: wasm_bindgen.writeWork(JSON.stringify(work), JSON.stringify({ id: work.id, ...options })),
    extension: wasm_bindgen.extensionOf(options.format),
  }),
};

onmessage = async ({ data: { module, call, given } }) => {
  try {
    await wasm_bindgen({ module_or_path: module });
    postMessage({ result: await Reflect.get(CALLS, call)(...given) });
  } catch (error) {
    // A decoder gives up on a damaged file by a trap, and so does a lack of memory.
    postMessage({ error: error instanceof WebAssembly.RuntimeError ? "it is damaged, or too large for this browser; try the whospoke command" : error.message });
  }
};
