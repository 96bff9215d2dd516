// Calls the engine. Each call has a worker of its own, so cancelling it or a failure leaves nothing behind.

/** @type {(id: string) => any} */
const part = (id) => document.getElementById(id);
/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

async function compile() {
  const text = atob(part("engine").textContent);
  const packed = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return WebAssembly.compile(await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/** @type {(call: string, given: unknown[], progress?: (done: number) => void, signal?: AbortSignal) => Promise<any>} */
async function callEngine(call, given, progress, signal) {
  const module = await (compiled ??= compile());
  signal?.throwIfAborted();
  const source = URL.createObjectURL(new Blob([part("worker").textContent], { type: "text/javascript" }));
  const worker = new Worker(source);
  try {
    return await new Promise((resolve, reject) => {
      signal?.addEventListener("abort", () => reject(signal.reason));
      worker.onerror = () => reject(new Error("this browser cannot run the engine; use a current one"));
      worker.onmessage = ({ data }) => ("done" in data ? progress(data.done) : "error" in data ? reject(new Error(data.error)) : resolve(data.result));
      worker.postMessage({ module, call, given });
    });
  } finally {
    worker.terminate();
    URL.revokeObjectURL(source);
  }
}
