// A plot of each chosen attribute, with a line for each actor.

const PLOT_HEIGHT = 84;
const PLOT_MARGIN = 9;

/** Those that change, the most telling first. @param {Recording} recording */
function plottable(recording) {
  /** @type {Map<string, number>} */
  const ranges = new Map();
  for (const { name, spans } of recording.tracks(0, "attribute").filter((track) => track.spans.length > 1)) {
    const moved = spans.reduce((sum, span, nth) => sum + (nth && Math.abs(span[2][0] - spans[nth - 1][2][0])), 0);
    ranges.set(name, (ranges.get(name) ?? 0) + (name === recording.health ? Infinity : moved));
  }
  return [...ranges].sort((a, b) => b[1] - a[1]).map(([name]) => name);
}

/** @param {string} name */
function togglePlot(name) {
  choose({ plotted: view.plotted.includes(name) ? view.plotted.filter((other) => other !== name) : [...view.plotted, name] });
}

/** @param {string} name */
function plotLines(name) {
  const lines = [...new Set([0, view.machine])].flatMap((machine) =>
    view.recording
      .tracks(machine, "attribute")
      .filter((track) => track.name === name)
      .map(({ actor, spans }) => ({ machine, actor, spans: inView(spans) })),
  );
  return lines.sort((a, b) => Number(a.actor === view.actor) - Number(b.actor === view.actor));
}

/** @param {string} name */
function plot(name) {
  const [canvas, lines] = [element("canvas"), plotLines(name)];
  const { pen, axis } = chartPen(canvas, PLOT_HEIGHT);
  let [least, most] = [0, 0];
  for (const line of lines) for (const [, , [value]] of line.spans) [least, most] = [Math.min(least, value), Math.max(most, value)];
  if (most === least) most++;
  /** @param {number} value */
  const y = (value) => PLOT_HEIGHT - PLOT_MARGIN - ((value - least) / (most - least)) * (PLOT_HEIGHT - 2 * PLOT_MARGIN);
  for (const level of multiples(least, most, roundStep((most - least) / 4))) {
    stroke(pen, [[GUTTER, Math.round(y(level)) + 0.5], [axis.right, Math.round(y(level)) + 0.5]], ink("line"));
    caption(pen, rounded(level), GUTTER - 6, y(level), ink("faint"), "right");
  }
  const isTangle = lines.reduce((sum, line) => sum + line.spans.length, 0) > axis.width && lines.some((line) => line.actor === view.actor);
  for (const { machine, actor, spans } of lines) {
    const points = spans.flatMap(([from, until, [value]]) => [[axis.x(from), y(value)], [axis.x(until ?? view.to), y(value)]]);
    pen.globalAlpha = actor === view.actor ? 1 : isTangle ? 0.15 : lines.length > 4 ? 0.45 : 0.8;
    // A wide line of thousands of corners is slow to draw, and hides the others.
    const width = spans.length > 400 ? 1 : actor === view.actor ? 2 : 1.25;
    stroke(pen, points, view.recording.colour(actor), width, machine ? [4, 3] : []);
  }
  Object.assign(pen, { globalAlpha: 1, font: "600 12px system-ui, sans-serif" });
  caption(pen, name, 12, PLOT_MARGIN + 1, ink("ink"), "left", GUTTER - 56);
  canvas.setAttribute("aria-label", `Plot of ${name}`);
  pickers.set(canvas, (time, height) => {
    const changes = (view.recording.flows.get(name) ?? []).map(([row]) => row);
    /** @param {number} row */
    const offLine = (row) => {
      const { actor, time } = view.recording.row(row);
      const track = view.recording.tracks(0, "attribute", actor ?? -1).find((it) => it.name === name);
      return Math.abs(y((track && factsAt(track, time)[0]?.[0]) ?? 0) - height) / 10;
    };
    return nearestRow(changes, time, offLine);
  });
  return canvas;
}

panel("timeline", ["plotted", "from", "to", "actor", "machine", "looks"], () => fill(byId("plots"), view.plotted.map(plot)));

panel("timeline", ["plotted"], () => {
  const names = [...new Set([...plottable(view.recording), ...view.plotted])];
  const chips = names.map((name) => toggle(view.plotted.includes(name), () => togglePlot(name), name));
  fill(byId("attributes"), [faint(names.length ? "Plot" : "No attribute changes."), ...chips]);
});
