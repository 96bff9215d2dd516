// The headline, and the tables of talk time, the count and the errors.

/** @type {(fraction: number, colour?: string) => HTMLElement} */
const bar = (fraction, colour = "--soft") => element("div", { className: "bar", style: `width: ${100 * fraction}%; --colour: var(${colour})` });

/** @type {(table: string, rows: (Node | string)[][]) => void} */
function fillTable(table, rows) {
  byId(table).tBodies[0].replaceChildren(...rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))));
}

function showTalk() {
  const times = data.talk.map(({ seconds }) => seconds);
  const [all, most] = [times.reduce((sum, time) => sum + time, 0), Math.max(...times)];
  const row = ({ speaker, seconds, turns }) => {
    const { name, colour } = speakers.get(speaker);
    return [name, clock(seconds), String(turns), percent(seconds / all), bar(seconds / most, colour)];
  };
  fillTable("talk", data.talk.map(row));
}

function showTables() {
  const chance = data.posterior.find((count) => count.speakers === data.speakers).probability;
  const count = `${data.speakers} ${data.speakers === 1 ? "speaker" : "speakers"} (probability ${chance.toFixed(2)})`;
  const facts = [data.speakers ? count : "Nobody speaks", `${clock(data.duration)} long`, data.telephone && "telephone band"];
  const likely = data.posterior.filter(({ probability }) => probability >= 0.001);
  fillTable("posterior", likely.map(({ speakers, probability }) => [String(speakers), probability.toFixed(3), bar(probability)]));
  showTalk();
  if (data.reference) {
    const row = (rates) => ["der", "miss", "false_alarm", "confusion"].map((key) => percent(rates[key], 2));
    fillTable("rates", data.reference.rates.map((rates) => [rates.collar ? `±${rates.collar} s` : "None", ...row(rates)]));
    byId("against").hidden = false;
    const [strict, forgiving] = data.reference.rates.map((rates) => percent(rates.der, 2));
    facts.push(`DER ${strict}, or ${forgiving} with a collar`);
  }
  byId("headline").textContent = facts.filter(Boolean).join(" · ");
}
