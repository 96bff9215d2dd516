// From files that are dropped to the editor.

/** The engine holds a file in memory, of which it has 4 GB. */
const MOST_BYTES = 1.5e9;
const TRANSCRIPT = /\.(json|jsonl|srt|vtt|txt)$/i;
/** What the editor shows. @type {Partial<Visit>} */
let visit = {};
/** @type {AbortController | undefined} */
let running;

/** @type {(message: string) => void} */
function trouble(message) {
  part("trouble").textContent = message;
}

/** @type {(next: Partial<Visit>) => void} */
function present(next) {
  visit = next;
  window.editor?.close();
  window.editor = undefined;
  URL.revokeObjectURL(part("player")?.src);
  part("stage").replaceChildren(...(visit.content ? [part("blank").content.cloneNode(true)] : []));
  [part("welcome").hidden, part("again").disabled, part("count").value] = [Boolean(visit.content), !visit.audio, visit.count ?? part("count").value];
  part("chosen").textContent = [visit.audio?.name, visit.transcript?.name].filter(Boolean).join(" with ");
  if (!visit.content) return;
  part("player").src = URL.createObjectURL(visit.sound);
  openEditor(JSON.parse(visit.content), { write: (work, options) => callEngine("write", [work, options]) });
}

/** What is shown stays until the new result is there. @type {(audio: File, transcript?: File) => Promise<void>} */
async function run(audio, transcript) {
  if (audio.size > MOST_BYTES) return trouble(`${audio.name}: it is over 1.5 GB; use the whospoke command, or save its sound alone`);
  if (!part("count").reportValidity() || (window.editor?.isUnsaved() && !confirm("Your corrections are not saved to a file, and the new result will not have them. Go on?"))) return;
  running?.abort();
  const [own, count] = [(running = new AbortController()), part("count").value];
  [part("busy").hidden, part("progress").value] = [false, 0];
  trouble("");
  try {
    const options = { id: audio.name.replace(/(.)\.[^.]*$/, "$1"), speakers: count ? Number(count) : undefined };
    const found = await callEngine("diarize", [audio, transcript, options], (done) => (part("progress").value = done), own.signal);
    present({ audio, transcript, count, ...found });
    part("busy").hidden = true;
    await keepVisit({ audio, transcript, count, ...found }).catch(() => trouble("This browser cannot keep the recording, so save your work before you leave."));
  } catch (error) {
    if (!own.signal.aborted) trouble(`${audio.name}: ${error.message}`);
  } finally {
    if (running === own) part("busy").hidden = true;
  }
}

/** A transcript alone joins the recording that is there, or waits for one. @type {(files: File[]) => void} */
function take(files) {
  const [transcripts, recordings] = [true, false].map((is) => files.filter((file) => TRANSCRIPT.test(file.name) === is));
  if (transcripts.length > 1 || recordings.length > 1) return trouble("Give one recording at a time, with at most one transcript.");
  const [audio, transcript] = [recordings[0] ?? visit.audio, transcripts[0] ?? (visit.audio ? undefined : visit.transcript)];
  if (recordings.length && visit.audio) part("count").value = "";
  if (audio && files.length) run(audio, transcript);
  else if (files.length) present({ transcript });
}

part("choose").onclick = () => part("files").click();
part("files").onchange = () => {
  take([...part("files").files]);
  part("files").value = "";
};
part("again").onclick = () => run(visit.audio, visit.transcript);
part("stop").onclick = () => running?.abort();
part("wipe").onclick = async () => {
  if (window.editor?.isUnsaved() && !confirm("Your corrections are not saved to a file. Wipe them too?")) return;
  running?.abort();
  present({ count: "" });
  await wipeAll();
  trouble("Nothing of yours is left in this browser.");
};
document.ondragover = document.ondragleave = document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.toggle("dropping", event.type === "dragover");
  if (event.type === "drop") take([...event.dataTransfer.files]);
};
keptVisit().then((kept) => kept && !running && present(kept), () => {});
