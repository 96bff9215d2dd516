// The headline, and the tables of talk time, the count and the errors.

/** @type {(fraction: number, colour?: string) => HTMLElement} */
const bar = (fraction, colour = "--soft") => element("div", { className: "bar", style: `width: ${100 * fraction}%; --colour: var(${colour})` });

/** @type {(table: string, rows: (Node | string)[][]) => void} */
function fillTable(table, rows) {
  byId(table).tBodies[0].replaceChildren(...rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))));
}

/** Also gives the number of people who talk. @type {() => number} */
function showTalk() {
  const talk = new Map();
  for (const { start, end, speaker } of steps.work.turns) {
    const { name, colour } = steps.work.speakers[speaker];
    const { seconds, turns } = talk.get(name) ?? { seconds: 0, turns: 0 };
    talk.set(name, { seconds: seconds + end - start, turns: turns + 1, colour });
  }
  const times = [...talk.values()].map(({ seconds }) => seconds);
  const [all, most] = [times.reduce((sum, time) => sum + time, 0), Math.max(...times)];
  fillTable("talk", [...talk].map(([name, { seconds, turns, colour }]) => [name, clock(seconds), String(turns), percent(seconds / all), bar(seconds / most, colour)]));
  return talk.size;
}

/** What the count rests on, and whether it is a guess. @type {(count: number) => [string, boolean]} */
function countBasis(count) {
  if (count !== data.speakers) return ["after your corrections", false];
  if (data.count === "given") return ["as in the turns given", false];
  if (data.count === "merged") return ["after two were given one name", false];
  if (data.count === "forced") return ["forced, not estimated", false];
  const chance = data.posterior.find(({ speakers }) => speakers === count).probability;
  const basis = `probability ${chance.toFixed(2)}${data.count === "bounded" ? " within the bounds given" : ""}`;
  return chance < SURE ? [`uncertain: ${basis}`, true] : [basis, false];
}

function showTables() {
  const count = showTalk();
  const [basis, isGuess] = countBasis(count);
  const headline = element(isGuess ? "mark" : "span", {}, count ? `${count} ${count === 1 ? "speaker" : "speakers"} (${basis})` : "Nobody speaks");
  const facts = [`${clock(data.duration)} long`, data.telephone && "telephone band"];
  const likely = data.posterior.filter(({ probability }) => probability >= 0.001);
  const isEstimated = (data.count === "found" || data.count === "bounded") && count === data.speakers;
  byId("not-estimated").textContent = `${count}, ${basis}. Such a count has no probability.`;
  if (isEstimated) fillTable("posterior", likely.map(({ speakers, probability }) => [String(speakers), probability.toFixed(3), bar(probability)]));
  [byId("posterior").hidden, byId("not-estimated").hidden] = [!isEstimated, isEstimated];
  if (data.reference) {
    /** @type {(rates: Rates) => string[]} */
    const row = (rates) => [rates.der, rates.miss, rates.false_alarm, rates.confusion].map((rate) => percent(rate, 2));
    fillTable("rates", data.reference.rates.map((rates) => [rates.collar ? `±${rates.collar} s` : "None", ...row(rates)]));
    byId("against").hidden = false;
    const [strict, forgiving] = data.reference.rates.map((rates) => percent(rates.der, 2));
    facts.push(`DER ${strict}, or ${forgiving} with a collar${steps.work === first ? "" : ", before your corrections"}`);
  }
  byId("headline").replaceChildren(headline, ...facts.filter(Boolean).map((fact) => ` · ${fact}`));
}
