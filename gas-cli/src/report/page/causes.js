// The chosen event's chain of causes, and what came of it.

/** A longer chain has its middle left out. */
const LONGEST_CHAIN = 200;
const MOST_CONSEQUENCES = 20;

/** @param {number} number */
function causeLine(number) {
  const { recording } = view;
  const row = recording.row(number);
  const who = row.actor !== null && element("b", "", `${recording.name(row.actor)} `);
  const [isStep, isChosen] = [row.kind === "step", number === view.row];
  const text = isStep
    ? element("div", "", faint(`${row.subject} `), element("code", "", row.change), isChosen && element("div", "faint", row.cause))
    : element("div", "", who, `${row.subject} `, element("span", toneOf(row), row.change), " ", faint(row.cause));
  const line = element("div", `cause${isStep ? " step" : ""}${isChosen ? " chosen" : ""}`, element("span", "faint number", rounded(row.time, 3)), text);
  if (isStep) line.title = `${row.change}\n${row.cause}`;
  line.onclick = () => chooseRow(number);
  return line;
}

/** From its first cause down to itself. @param {number} row */
function chainOf(row) {
  const chain = [];
  for (let link = /** @type {number | null} */ (row); link !== null; link = view.recording.data.rows[link][3]) chain.push(link);
  return chain.reverse();
}

/** The events that follow from a row directly, or by way of steps. @param {number} row */
function consequencesOf(row) {
  const { rows, words } = view.recording.data;
  const [through, found] = [new Set([row]), /** @type {number[]} */ ([])];
  for (let later = row + 1; later < rows.length && found.length <= MOST_CONSEQUENCES; later++) {
    const [, , [kind], parent, , implied] = rows[later];
    if (parent === null || !through.has(parent)) continue;
    if (implied || words[kind] === "step") through.add(later);
    else found.push(later);
  }
  return found;
}

panel("timeline", ["row"], () => {
  const { recording, row } = view;
  if (row === null) return fill(byId("causes"), [element("p", "empty", "Click an event, a plot or a lane to see what led to it.")]);
  const [chain, consequences] = [chainOf(row), consequencesOf(row)];
  // A reaction has two causes: what it heard, which is the chain, and whatever put it there to hear.
  const inChain = new Set(chain);
  const homes = [...new Set(chain.flatMap((link) => recording.row(link).home ?? []))].filter((home) => !inChain.has(home));
  const left = chain.splice(LONGEST_CHAIN / 2, chain.length - LONGEST_CHAIN).length;
  /** @type {HTMLElement[]} */
  const lines = chain.map(causeLine);
  if (left) lines.splice(LONGEST_CHAIN / 2, 0, element("p", "empty", `${left} more`));
  const isCutOff = !["step", "command", "spawned"].includes(recording.row(chain[0]).kind);
  const list = element("div", "chain", ...lines);
  fill(byId("causes"), [
    isCutOff && element("p", "empty", "What led to this came before the recording."),
    list,
    homes.length > 0 && element("h3", "", "Because these were in place"),
    ...homes.slice(-MOST_CONSEQUENCES).map(causeLine),
    consequences.length > 0 && element("h3", "", "It led to"),
    ...consequences.slice(0, MOST_CONSEQUENCES).map(causeLine),
    consequences.length > MOST_CONSEQUENCES && element("p", "empty", "and more"),
  ]);
  byId("causes").scrollTop = 0;
  byId("causes").scrollTop = list.getBoundingClientRect().bottom - byId("causes").getBoundingClientRect().bottom;
});
