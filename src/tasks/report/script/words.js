// The transcript beside the lanes. Its names follow the corrections.

const cueStarts = data.words.map((cue) => cue.start);
const cueRows = data.words.map(({ start, text }) => element("p", {}, element("b"), " ", element("time", {}, clock(start)), " ", element("span", { dir: "auto" }, text)));
let spokenRow;

/** For each cue, the speaker whose turns cover most of it, or else the nearest. @type {(turns: Turn[]) => (string | undefined)[]} */
function cueOwners(turns) {
  const starts = turns.map((turn) => turn.start);
  // The latest end up to each turn, which rises as the starts do.
  let latest = 0;
  const reach = turns.map((turn) => (latest = Math.max(latest, turn.end)));
  return data.words.map(({ start, end }) => {
    const shares = new Map();
    for (const turn of turns.slice(Math.max(firstFrom(reach, start) - 1, 0), firstFrom(starts, end) + 1)) {
      const [shared, own] = [Math.min(end, turn.end) - Math.max(start, turn.start), shares.get(turn.speaker) ?? -Infinity];
      shares.set(turn.speaker, shared > 0 && own > 0 ? shared + own : Math.max(shared, own));
    }
    return [...shares].sort((a, b) => b[1] - a[1])[0]?.[0];
  });
}

const firstOwners = cueOwners(data.turns);

function showWords() {
  cueOwners(state.turns).forEach((owner, i) => {
    // Where no correction bears on a cue, it keeps the speaker that sentences and pauses chose.
    const speaker = (owner === firstOwners[i] && state.speakers.get(data.words[i].speaker)) || state.speakers.get(owner);
    const [row, { name, colour }] = [cueRows[i], speaker ?? { name: "?", colour: "--soft" }];
    if (row.speaker === speaker && speaker) return;
    [row.speaker, row.firstChild.textContent] = [speaker, name];
    row.style.setProperty("--colour", `var(${colour})`);
  });
}

/** @type {(time: number) => void} */
function showSpoken(time) {
  const row = cueRows[firstFrom(cueStarts, time + 0.001) - 1];
  if (row === spokenRow) return;
  spokenRow?.classList.remove("spoken");
  row?.classList.add("spoken");
  spokenRow = row;
  if (row && !byId("words").matches(":hover")) byId("words").scrollTop = row.offsetTop - byId("words").clientHeight / 3;
}

function addWords() {
  byId("transcript").hidden = !data.words.length;
  cueRows.forEach((row, i) => {
    row.onclick = () => visit(data.words[i].start, data.words[i].end);
    byId("words").append(row);
  });
}
