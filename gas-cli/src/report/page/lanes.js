// For each actor, a lane for each of its casts, effects, cooldowns and tags.

const LANE_HEIGHT = 15;
const LANE_KINDS = /** @type {const} */ (["run", "effect", "cooldown", "tag"]);
/** So that a crowd does not bury the page. */
const MOST_ACTORS = 40;
const MOST_LANES = 400;

/** @typedef {{kind: typeof LANE_KINDS[number], name: string, own: Span<any>[], predicted: Span<any>[], presses: number[]}} Lane */

/** Where the reader has opened or closed an actor's lanes. @type {Map<number, boolean>} */
const unfolded = new Map();
let lastUnfolded = /** @type {Recording | null} */ (null);

/** The leads, with the chosen actor and, while they are few, the summons in view. */
function actorsToList() {
  const { recording } = view;
  const present = recording.cast.filter((actor) => recording.isPresentDuring(actor, view.from, view.to));
  const listable = (present.length > 16 ? present.filter((actor) => recording.colours.has(actor)) : present).slice(0, MOST_ACTORS);
  return view.actor === null || listable.includes(view.actor) ? listable : [...listable, view.actor];
}

/** @param {number} actor */
function lanesOf(actor) {
  const { recording } = view;
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  /** @param {Lane["kind"]} kind @param {string} name */
  const lane = (kind, name) => entryOf(lanes, `${kind} ${name}`, () => ({ kind, name, own: [], predicted: [], presses: [] }));
  // A cast that takes no time, and a refusal, have only their events.
  const { rows, words } = recording.data;
  for (const row of recording.eventsByActor.get(actor) ?? []) {
    const [kind, subject] = rows[row][2];
    if (words[kind] === "ability_started" || words[kind] === "ability_refused") lane("run", words[subject]).presses.push(row);
  }
  for (const kind of LANE_KINDS) {
    for (const machine of new Set([0, view.machine])) {
      for (const { name, spans } of recording.tracks(machine, kind, actor)) {
        if (kind !== "tag" || !lanes.has(`cooldown ${name}`)) lane(kind, name)[machine ? "predicted" : "own"] = spans;
      }
    }
  }
  /** @param {Lane} lane */
  const rank = (lane) => LANE_KINDS.indexOf(lane.kind) + (isConstant(lane) ? LANE_KINDS.length : 0);
  return [...lanes.values()].sort((a, b) => rank(a) - rank(b)).slice(0, MOST_LANES);
}

/** An item or a passive, there throughout, has little to tell. It is drawn last, and thin. @param {Lane} lane */
function isConstant({ kind, own }) {
  return kind === "effect" && own.length === 1 && own[0][0] === view.recording.data.start && own[0][1] === null && own[0][2][4] === null;
}

/** @param {Lane} lane */
const laneTitle = (lane) => (isConstant(lane) ? "always" : lane.kind === "run" ? "cast" : lane.kind);

/** @param {ReturnType<typeof chartPen>} chart @param {Lane} lane @param {number} top */
function drawLane({ pen, axis }, lane, top) {
  const { kind, name, own, predicted, presses } = lane;
  const [middle, height] = [top + LANE_HEIGHT / 2, LANE_HEIGHT - (view.machine ? 7 : 4)];
  caption(pen, kind === "cooldown" ? name.replace(/^Cooldown\./, "") : name, GUTTER - 6, middle, ink("ink"), "right", GUTTER - 70);
  for (const [from, until, fact] of inView(own)) {
    const [left, right] = [from, until ?? view.to].map((time) => Math.round(axis.x(time)));
    const [count, isActive] = kind === "tag" ? [fact, true] : kind === "run" ? [1, true] : [fact[0], fact[3]];
    Object.assign(pen, { fillStyle: ink(kind), globalAlpha: isActive ? 0.85 : 0.3 });
    const inset = isConstant(lane) ? height / 2 - 1 : 0;
    pen.fillRect(left, top + 2 + inset, Math.max(1, right - left), height - 2 * inset);
    if (count > 1 && right - left > 22) caption(pen, timesText(count), left + 3, top + 2.5 + height / 2, "#fff");
  }
  pen.globalAlpha = 1;
  for (const [from, until] of inView(predicted)) {
    const y = top + LANE_HEIGHT - 2.5;
    stroke(pen, [[axis.x(from), y], [Math.max(axis.x(from) + 2, axis.x(until ?? view.to)), y]], ink("ink"), 1.5, [4, 2]);
  }
  for (const { time, kind } of presses.map((row) => view.recording.row(row))) {
    pen.fillStyle = ink(kind === "ability_refused" ? "loss" : "run");
    if (time >= view.from && time <= view.to) pen.fillRect(Math.round(axis.x(time)) - 1, top + 1, 2, LANE_HEIGHT - 2);
  }
}

/** @param {number} actor */
function laneChart(actor) {
  const [canvas, lanes] = [element("canvas"), lanesOf(actor)];
  if (!lanes.length) return element("p", "empty", "No casts, effects or tags.");
  const chart = chartPen(canvas, lanes.length * LANE_HEIGHT + 4);
  lanes.forEach((lane, nth) => {
    drawLane(chart, lane, nth * LANE_HEIGHT);
    if (!nth || laneTitle(lane) !== laneTitle(lanes[nth - 1])) caption(chart.pen, laneTitle(lane), 12, (nth + 0.5) * LANE_HEIGHT, ink("faint"));
  });
  canvas.setAttribute("aria-label", lanes.map((lane) => `${laneTitle(lane)} ${lane.name}`).join(", "));
  pickers.set(canvas, (time, height) => {
    const name = lanes[Math.floor(height / LANE_HEIGHT)]?.name;
    const rows = (view.recording.eventsByActor.get(actor) ?? []).filter((row) => view.recording.row(row).subject === name);
    return nearestRow(rows, time) ?? rows.filter((row) => view.recording.row(row).time <= time).at(-1);
  });
  return canvas;
}

panel("timeline", ["from", "to", "actor", "machine", "looks"], () => {
  const [{ recording }, actors] = [view, actorsToList()];
  if (lastUnfolded !== recording) unfolded.clear();
  lastUnfolded = recording;
  const groups = actors.sort((a, b) => Number(b === view.actor) - Number(a === view.actor)).map((actor) => {
    const { name, archetype } = recording.data.actors[actor];
    const summary = element("summary", "", dot(recording.colour(actor)), name, " ", faint(archetype));
    const isOpen = unfolded.get(actor) ?? (actor === view.actor || recording.cast.length <= 4);
    const group = element("details", "", summary, isOpen && laneChart(actor));
    group.open = isOpen;
    summary.onclick = () => {
      unfolded.set(actor, !group.open);
      if (group.children.length === 1) group.append(laneChart(actor));
    };
    return group;
  });
  fill(byId("lanes"), groups);
});
