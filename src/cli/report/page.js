// The lanes, the player, zoom, keys and saving.

const [player, scroller, tracks] = ["player", "scroller", "tracks"].map(byId);
/** The closest zoom in pixels for a second, and the widest element that every browser lays out. */
const [MOST_SCALE, MOST_WIDTH] = [400, 8e6];
const FAULTS = { miss: "Miss", false_alarm: "False alarm", confusion: "Confusion" };
const starts = data.turns.map((turn) => turn.start);
/** @type {[HTMLCanvasElement, Plot][]} */
const plots = [];
let [zoom, requested, edited] = [1, false, false];

const scale = () => (scroller.clientWidth * zoom) / duration;

/** @type {(label: Node | string, kind: string, style?: string) => HTMLElement} */
function addTrack(label, kind, style = "") {
  const text = typeof label === "string" ? element("span", { title: label }, label) : label;
  byId("labels").append(element("div", { className: `label ${kind}`, style }, text));
  return tracks.appendChild(element("div", { className: `track ${kind}`, style }));
}

/** @type {(label: Node | string, kind: string, colour: string, turns: number[][]) => void} */
function addLane(label, kind, colour, turns) {
  const lane = addTrack(label, kind, `--colour: var(${colour})`);
  for (const [start, end] of turns.filter(([start]) => start < duration)) {
    const style = `left: ${(100 * start) / duration}%; width: ${(100 * (end - start)) / duration}%`;
    const turn = element("div", { className: "turn", style, title: `${clock(start, 2)} to ${clock(end, 2)}` });
    Object.assign(turn.dataset, { start, end });
    lane.append(turn);
  }
}

/** @type {(label: string, height: number, plot: Plot) => void} */
function addPlot(label, height, plot) {
  plots.push([addTrack(label, "plot", `--height: ${height}px`).appendChild(element("canvas")), plot]);
}

function addTracks() {
  addPlot("", 24, drawRuler);
  for (const [own, speaker] of speakers) {
    const input = element("input", { value: own, placeholder: own, ariaLabel: `Name of ${own}`, spellcheck: false });
    input.oninput = () => {
      [speaker.name, edited] = [input.value.trim() || own, true];
      showTalk();
    };
    addLane(input, "speaker", speaker.colour, speaker.turns);
  }
  addPlot("Waveform", 84, drawWaveform);
  if (data.curve.times.length) addPlot("Changes", 84, drawCurve);
  if (!data.reference) return;
  addTrack("Reference", "heading");
  const order = [...speakers.keys(), null];
  for (const { name, partner, turns } of data.reference.speakers.sort((a, b) => order.indexOf(a.partner) - order.indexOf(b.partner))) {
    addLane(name, "speaker reference", speakers.get(partner)?.colour ?? "--soft", turns);
  }
  addTrack("Errors", "heading");
  for (const [key, label] of Object.entries(FAULTS)) addLane(label, "fault", "--ink", data.reference.faults[key]);
}

function drawPlots() {
  const [style, width] = [getComputedStyle(tracks), scroller.clientWidth];
  const view = { start: scroller.scrollLeft / scale(), scale: scale(), width, colour: (property) => style.getPropertyValue(property) };
  for (const [canvas, plot] of plots) {
    const [height, pen] = [canvas.parentElement.clientHeight, canvas.getContext("2d")];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio, style: `width: ${width}px; height: ${height}px` });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    plot(pen, { ...view, height });
  }
}

/** Moves the playhead. If `follow`, the view goes with it. @type {(follow?: boolean) => void} */
function showTime(follow = false) {
  const x = player.currentTime * scale();
  byId("playhead").style.transform = `translateX(${x}px)`;
  byId("clock").textContent = `${clock(player.currentTime, 1)} / ${clock(data.duration, 1)}`;
  if (follow && !isInView(player.currentTime)) scroller.scrollLeft = x - scroller.clientWidth / 10;
}

/** @type {(time: number) => boolean} */
function isInView(time) {
  const x = time * scale() - scroller.scrollLeft;
  return x >= 0 && x <= scroller.clientWidth;
}

/** @type {(before: number) => void} */
function animate(before) {
  // A user who scrolled away is left there.
  showTime(isInView(before));
  const now = player.currentTime;
  requested = !player.paused && Boolean(requestAnimationFrame(() => animate(now)));
}

/** Zooms around the pixel `x` of the view, or else the playhead or the middle. @type {(factor: number, x?: number) => void} */
function zoomBy(factor, x) {
  x ??= isInView(player.currentTime) ? player.currentTime * scale() - scroller.scrollLeft : scroller.clientWidth / 2;
  const time = (scroller.scrollLeft + x) / scale();
  zoom = Math.max(1, Math.min(zoom * factor, Math.min(MOST_SCALE * duration, MOST_WIDTH) / scroller.clientWidth));
  tracks.style.width = `${100 * zoom}%`;
  scroller.scrollLeft = time * scale() - x;
  drawPlots();
  showTime();
}

/** @type {(time: number) => void} */
function seek(time) {
  player.currentTime = time;
  showTime(true);
}

// Audio that cannot play is reported by its own error event.
const play = () => player.play().catch(() => {});

function save() {
  const line = ({ start, end, speaker }) => {
    const name = speakers.get(speaker).name.replace(/[\s\p{Cc}]+/gu, "_");
    return `SPEAKER ${data.id} 1 ${start.toFixed(3)} ${(end - start).toFixed(3)} <NA> <NA> ${name} <NA> <NA>\n`;
  };
  element("a", { href: URL.createObjectURL(new Blob(data.turns.map(line))), download: `${data.id}.rttm` }).click();
  edited = false;
}

/** By the id of their buttons. */
const ACTIONS = {
  play: () => (player.paused ? play() : player.pause()),
  // While playing, the turn that has only just begun is skipped, or the key could never get past it.
  previous: () => seek(starts[firstFrom(starts, player.currentTime - (player.paused ? 0.001 : 0.7)) - 1] ?? 0),
  next: () => seek(starts[firstFrom(starts, player.currentTime + 0.001)] ?? player.currentTime),
  "zoom-in": () => zoomBy(2),
  "zoom-out": () => zoomBy(0.5),
  "zoom-all": () => zoomBy(0),
  save,
};
const KEYS = { " ": "play", ArrowLeft: "previous", p: "previous", ArrowRight: "next", n: "next", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "zoom-all" };

function listen() {
  for (const [id, action] of Object.entries(ACTIONS)) {
    byId(id).onclick = (event) => {
      action();
      // After a click with the mouse, Space plays, and does not press the button again.
      if (event.detail) event.target.blur();
    };
  }
  document.onkeydown = (event) => {
    const { key, target } = event;
    if (target.matches("input") && (key === "Enter" || key === "Escape")) target.blur();
    if (target.matches(key === " " ? "input, button" : "input") || event.ctrlKey || event.metaKey || event.altKey || !KEYS[key]) return;
    event.preventDefault();
    ACTIONS[KEYS[key]]();
  };
  tracks.onclick = ({ target, clientX }) => {
    // Nobody can aim inside a narrow turn.
    const isNarrow = target.matches(".turn") && target.offsetWidth < 12;
    seek(isNarrow ? Number(target.dataset.start) : (clientX - tracks.getBoundingClientRect().left) / scale());
    play();
  };
  scroller.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 200), event.clientX - scroller.getBoundingClientRect().left);
  };
  scroller.onscroll = drawPlots;
  matchMedia("(prefers-color-scheme: dark)").onchange = drawPlots;
  window.onresize = () => zoomBy(1);
  window.onbeforeunload = (event) => (edited ? event.preventDefault() : undefined);
  player.onplay = player.onpause = () => {
    byId("play").textContent = player.paused ? "Play" : "Pause";
    if (!requested) animate(player.currentTime);
  };
  player.onseeked = () => showTime();
  player.onerror = () => (byId("no-audio").hidden = false);
  byId("no-audio").hidden = player.hasAttribute("src") && !player.error;
  byId("audio-file").onchange = ({ target }) => {
    if (!target.files.length) return;
    player.src = URL.createObjectURL(target.files[0]);
    byId("no-audio").hidden = true;
  };
}

addTracks();
showTables();
listen();
zoomBy(1);
