// Playing and seeking, and finding audio that is not in the page.

let isAnimated = false;
/** While the audio cannot be sought in yet: the time that the user wants, and whether to play from there. @type {{time: number, plays: boolean} | null} */
let waiting = null;

const now = () => waiting?.time ?? player.currentTime;

/** @type {(time: number) => void} */
function seek(time) {
  if (waiting) waiting.time = time;
  else player.currentTime = time;
  showTime(true);
}

function play() {
  if (waiting) waiting.plays = true;
  // Audio that cannot play is reported by its own error event.
  else player.play().catch(() => {});
}

/** @type {(before: number) => void} */
function animate(before) {
  // A user who scrolled away is left there.
  if (closing.signal.aborted) return;
  showTime(isInView(before));
  const time = now();
  if (!player.paused) followTurns(time);
  isAnimated = !player.paused && Boolean(requestAnimationFrame(() => animate(time)));
}

/** Goes on where the user is, from this file if there is one. @type {(file?: Blob) => void} */
function resume(file) {
  const { time, plays } = waiting ?? { time: now(), plays: false };
  if (file) player.src = URL.createObjectURL(file);
  [waiting, byId("no-audio").hidden] = [null, !player.error];
  seek(time);
  if (plays) play();
}

/** A server without range requests answers with the whole file, which is then played from memory. */
async function ensureSeeking() {
  waiting = { time: 0, plays: false };
  const answer = await fetch(player.src, { headers: { Range: "bytes=0-0" } }).catch(/** @returns {null} */ () => null);
  const file = answer?.status === 200 ? await answer.blob().catch(/** @returns {undefined} */ () => undefined) : undefined;
  const size = Number(answer?.headers.get("Content-Range")?.split("/")[1] ?? data.audio.bytes);
  if (file ? !(await isOurAudio(file)) : size !== data.audio.bytes) refuseAudio();
  else resume(file);
}

function refuseAudio() {
  waiting = null;
  player.removeAttribute("src");
  player.load();
  byId("no-audio").hidden = false;
  byId("audio-wanted").textContent = `Another recording lies in the place of ${data.audio.name}, so it is not played. Choose the right one:`;
}

/** @type {(file: Blob) => Promise<boolean>} */
async function isOurAudio(file) {
  const middle = Math.floor(file.size / 2);
  const bytes = new Uint8Array(await file.slice(middle, middle + data.audio.checked).arrayBuffer());
  return file.size === data.audio.bytes && bytes.reduce((sum, byte) => (Math.imul(sum, 31) + byte) >>> 0, 0) === data.audio.checksum;
}

function watchPlayer() {
  player.onplay = player.onpause = () => {
    byId("play").textContent = player.paused ? "Play" : "Pause";
    if (!isAnimated) animate(now());
  };
  // A page on disk may not read the file, so it has only the length to go by.
  player.onloadedmetadata = () => data.audio && player.src.startsWith("file:") && Math.abs(player.duration - data.duration) > 0.02 && refuseAudio();
  if (player.readyState) player.onloadedmetadata(new Event("loadedmetadata"));
  player.onseeked = () => showTime();
  player.onerror = () => (byId("no-audio").hidden = false);
  byId("no-audio").hidden = player.hasAttribute("src") && !player.error;
  byId("audio-file").hidden = !data.audio;
  byId("audio-wanted").textContent = data.audio ? `The audio ${data.audio.name} has moved, or cannot be played. Choose it:` : "This page has no sound that the browser can play.";
  byId("audio-file").onchange = async () => {
    /** @type {File[]} */
    const [file] = byId("audio-file").files;
    if (!file) return;
    const isRight = await isOurAudio(file);
    byId("audio-refused").textContent = isRight ? "" : `${file.name} is not the file that this page was made with.`;
    if (isRight) resume(file);
  };
  if (/^https?:/.test(player.src)) ensureSeeking();
}
