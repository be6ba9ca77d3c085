// The chosen actor's whole state at the cursor.

/** @param {number | null} time */
const timeLeft = (time) => time !== null && `${secondsText(time - view.time)} left`;

/** @param {Facts["effect"]} effect */
function effectText([stacks, source, level, isActive, ends]) {
  const from = source !== null && source !== view.actor && `from ${view.recording.name(source)}`;
  return listed(timesText(stacks), from, level !== 1 && `level ${level}`, timeLeft(ends), !isActive && "suspended") || "lasting";
}

/**
 * @template {TrackKind} K
 * @param {K} kind @param {string} title @param {string} definedAs @param {(fact: Facts[K]) => string} inWords
 */
function section(kind, title, definedAs, inWords) {
  /** @param {number} machine @param {number} actor */
  const read = (machine, actor) =>
    view.recording.tracks(machine, kind, actor).map((track) => [track.name, factsAt(track, view.time).map(inWords).join("; ")]);
  return { kind, title, definedAs, read };
}

const SECTIONS = [
  section("attribute", "Attributes", "attribute", ([value, base]) => (value === base ? `${value}` : `${value} (base\u00a0${base})`)),
  section("tag", "Tags", "tag", (count) => `×${count}`),
  section("effect", "Effects", "effect", effectText),
  section("cooldown", "Cooldowns", "effect", effectText),
  section("run", "Casting", "ability", ([began, target, waitEnds]) =>
    listed(`for ${secondsText(view.time - began)}`, target !== null && `on ${view.recording.name(target)}`, waitEnds !== null && `wait has ${timeLeft(waitEnds)}`)),
  section("ability", "Abilities", "ability", ([level, left, max, obstacle, clears]) =>
    listed(obstacle === null ? "ready" : view.recording.data.words[obstacle], timeLeft(clears), max !== 1 && `${left} of ${max} charges`, level !== 1 && `level ${level}`)),
];

/** @param {string} kind @param {string} name @param {Child} label @param {string[]} cells */
function stateRow(kind, name, label, cells) {
  // Much of another's actor is withheld from a player, which is no misprediction.
  const isOwn = view.recording.data.machines[view.machine].actor === view.actor;
  const differs = cells.length > 1 && cells[0] !== cells[1] && (isOwn || cells.every(Boolean));
  const row = element("tr", differs ? "differs" : "", element("td", "", label), ...cells.map((cell) => element("td", "", cell || faint("–"))));
  Object.assign(row.dataset, { kind, name });
  return row;
}

/** @param {typeof SECTIONS[number]} section @param {number} actor @param {number[]} machines */
function stateSection({ kind, title, definedAs, read }, actor, machines) {
  /** @type {Map<string, string[]>} */
  const rows = new Map();
  machines.forEach((machine, column) => {
    for (const [name, text] of read(machine, actor)) {
      if (text) entryOf(rows, name, () => machines.map(() => ""))[column] = text;
    }
  });
  const heading = element("tr", "", element("th", "", title));
  const lines = [...rows].map(([name, cells]) => stateRow(kind, name, button("link", () => showDefinition(definedAs, name), name), cells));
  const body = element("tbody", kind === "attribute" && machines.length === 1 ? "paired" : "");
  fill(body, lines);
  return lines.length ? [heading, body] : [];
}

panel("timeline", ["time", "actor", "machine"], () => {
  const { recording, actor, time } = view;
  if (actor === null) return fill(byId("state"), [element("p", "empty", "There are no actors.")]);
  const { name, archetype, owner } = recording.data.actors[actor];
  const machines = [...new Set([0, view.machine])];
  const bodies = machines.map((machine) => recording.body(machine, actor, time));
  const about = listed(archetype, bodies[0] && `team ${bodies[0].team}`, owner !== null && `owned by ${recording.name(owner)}`);
  const table = element("table");
  fill(table, [
    machines.length > 1 && element("tr", "", element("th"), ...machines.map((it) => element("th", "", recording.data.machines[it].name))),
    stateRow("position", "position", "Position", bodies.map((body) => (body ? placeText(body.at) : "not in the world"))),
    ...SECTIONS.flatMap((section) => stateSection(section, actor, machines)),
  ]);
  fill(byId("state"), [element("h2", "", dot(recording.colour(actor)), name, faint(` at ${rounded(time)} s`)), element("p", "faint", about), table]);
});
