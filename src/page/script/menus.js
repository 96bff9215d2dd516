// Lists of choices. The arrows browse one, and nothing happens before Enter or a click.

/** @typedef {[label: string, act: () => void]} Choice */

/** @type {(button: string, choices: Choice[]) => void} */
function openMenu(button, choices) {
  /** @type {HTMLElement} */
  const menu = byId("menu");
  const items = choices.map(([label, act]) => {
    const onclick = () => {
      menu.hidePopover();
      act();
    };
    return element("button", { role: "menuitem", onclick }, label);
  });
  menu.replaceChildren(...items);
  menu.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    event.stopPropagation();
    if (!step) return;
    event.preventDefault();
    items.at((items.findIndex((item) => item === document.activeElement) + step) % items.length).focus();
  };
  menu.showPopover();
  const [{ left, top, bottom }, { width, height }] = [byId(button), menu].map((own) => own.getBoundingClientRect());
  const y = bottom + height <= innerHeight ? bottom : top - height;
  Object.assign(menu.style, { left: `${Math.max(0, Math.min(left, innerWidth - width))}px`, top: `${Math.max(0, y)}px` });
  items[0]?.focus();
}

function chooseSpeaker() {
  if (!chosen.words && !selectedTurn()) return tell("Select a turn or some words first.");
  /** @type {Choice[]} */
  const people = steps.work.order.map((key, i) => [i < 9 ? `${nameOf(key)} (${i + 1})` : nameOf(key), () => give(key)]);
  openMenu("speaker", [...people, ["A new speaker", () => give("")]]);
}

function chooseMerge() {
  const from = selectedTurn()?.speaker ?? chosen.place?.speaker;
  const others = steps.work.order.filter((key) => key !== from);
  if (!from || !others.length) return tell("Select a turn of the speaker who is really someone else.");
  openMenu("merge", others.map((key) => [`${nameOf(from)} into ${nameOf(key)}`, () => edit((work) => COMMANDS.merge(work, words, from, key), {})]));
}

/** @type {[string, DocumentOptions][]} */
const DOCUMENTS = [
  ["a Word file", { format: "docx" }],
  ["text", { format: "txt" }],
  ["Markdown", { format: "md" }],
  ["a table of turns (CSV)", { format: "csv" }],
  ["a table of words (CSV)", { format: "csv", perWord: true }],
  ["SRT subtitles", { format: "srt", maxLineWidth: 42 }],
  ["WebVTT subtitles", { format: "vtt", maxLineWidth: 42, colours: true }],
  ["ELAN’s EAF", { format: "eaf" }],
  ["Praat’s TextGrid", { format: "textgrid" }],
  ["JSON", { format: "json" }],
  ["a podcast’s JSON", { format: "podcast" }],
];

function chooseFile() {
  const line = `whospoke label ${workName} --turns ${workName} -o ${data.id}.docx`;
  /** @type {Choice[]} */
  const documents = host.write
    ? DOCUMENTS.map(([kind, options]) => [`Save the transcript as ${kind}`, () => saveDocument(options)])
    : [["Save the transcript, for any format", () => saveWork(`Saved. For a Word file, run: ${line}`)]];
  openMenu("more", [
    ...(words.length ? documents : []),
    ["Open saved work…", () => byId("work-file").click()],
    ["Drop all corrections, also from this browser", () => edit(() => first, {})],
  ]);
}
