// Damage and healing: what an attribute lost and gained, by source and by receiver.

class Tally {
  total = 0;
  count = 0;
  largest = 0;
  largestRow = 0;
  /** @type {Map<string, Tally>} */
  parts = new Map();

  /** @param {number} row @param {number} amount */
  add(row, amount) {
    this.total += amount;
    this.count++;
    if (amount > this.largest) [this.largest, this.largestRow] = [amount, row];
  }
}

/**
 * @template K
 * @param {Map<K, Tally>} tallies
 */
const largestFirst = (tallies) => [...tallies].sort((a, b) => b[1].total - a[1].total);

/** A summon's share is its master's. @param {number} sign @param {"source" | "receiver"} side */
function tallies(sign, side) {
  const { recording } = view;
  const { rows, words, actors } = recording.data;
  /** @type {Map<number | null, Tally>} */
  const byActor = new Map();
  for (const [row, amount, source, means] of recording.flows.get(view.metered) ?? []) {
    const [time, receiver] = rows[row];
    if (amount * sign <= 0 || time < view.from || time > view.to) continue;
    const actor = side === "source" ? source : receiver;
    const master = actor === null ? null : recording.master(actor);
    const summon = actor !== null && actor !== master ? `${actors[actor].archetype}: ` : "";
    const tally = entryOf(byActor, master, () => new Tally());
    const part = entryOf(tally.parts, summon + (words[means] || "directly"), () => new Tally());
    for (const it of [tally, part]) it.add(row, amount * sign);
  }
  return largestFirst(byActor);
}

const meteredSeconds = () => Math.min(view.to, view.recording.data.end) - view.from;

/** @param {string} title @param {number} sign @param {"source" | "receiver"} side */
function meterTable(title, sign, side) {
  const all = tallies(sign, side);
  const [sum, seconds] = [all.reduce((sum, [, tally]) => sum + tally.total, 0), meteredSeconds()];
  /** @param {string} classes @param {Child[]} label @param {Tally} tally @param {string} colour */
  const line = (classes, label, { total, count, largest, largestRow }, colour) => {
    const bar = element("div");
    Object.assign(bar.style, { width: `${(100 * total) / all[0][1].total}%`, background: colour });
    const figures = [rounded(total, 2), `${((100 * total) / sum).toFixed(0)}%`, seconds > 0 ? (total / seconds).toFixed(1) : "–", String(count)];
    const cells = [...figures, button("link", () => chooseRow(largestRow), rounded(largest, 2))].map((it) => element("td", "number", it));
    return element("tr", classes, element("td", "", ...label), element("td", "meter", bar), ...cells);
  };
  const lines = all.flatMap(([actor, tally]) => {
    const colour = view.recording.colour(actor);
    const parts = largestFirst(tally.parts).map(([means, part]) => line("means", [means], part, colour));
    return [line("source", [dot(colour), view.recording.name(actor) || "nobody"], tally, colour), ...parts];
  });
  const headings = ["total", "share", "a second", "times", "largest"].map((text) => element("th", "number", text));
  const table = element("table");
  fill(table, [element("tr", "", element("th", "", side), element("th"), ...headings), ...lines]);
  const bar = element("div", "bar", element("h2", "", title), faint(rounded(sum, 2)));
  return element("section", "panel", bar, lines.length ? table : element("p", "empty", "None."));
}

byId("metered").onchange = () => choose({ metered: inputById("metered").value });

panel("meters", ["metered", "from", "to"], () => {
  const { recording, metered } = view;
  fillSelect("metered", [...recording.flows.keys()].sort().map((name) => [name, name]), metered);
  const isMeta = recording.flows.get(metered)?.some(([row]) => recording.row(row).kind === "meta_received");
  const counted = isMeta ? "Amounts as they landed, after reactions" : "What the value moved by, so without overkill or overhealing";
  byId("meter-span").textContent = `${counted}, from ${secondsText(view.from)} to ${secondsText(view.from + meteredSeconds())} as the timeline is zoomed.`;
  /** @type {[title: string, sign: number][]} */
  const directions = isMeta ? [[metered, 1], [`Negative ${metered}`, -1]]
    : metered === recording.health ? [["Damage", -1], ["Healing", 1]]
    : [[`${metered} lost`, -1], [`${metered} gained`, 1]];
  const sides = /** @type {const} */ (["source", "receiver"]);
  const tables = sides.flatMap((side) => directions.map(([title, sign]) => meterTable(`${title} by ${side}`, sign, side)));
  fill(byId("meter-tables"), metered ? tables : [element("p", "empty", "No attribute changes.")]);
});
