// The ground from above: actors with their paths, projectiles, and any graph that was walked.

const TRAIL_SECONDS = 12;
/** How long the line of a spent projectile, or of a way shown, stays. */
const AFTERGLOW_SECONDS = 1.5;

/** The part of a span's way that is covered between two times. @param {Span<Way>} span @param {number} from @param {number} to */
function covered([began, until, way], from, to) {
  [from, to] = [Math.max(from, began), Math.min(to, until ?? Infinity)];
  const corners = way.filter(([time]) => time > from && time < to).map(([, at]) => at);
  return from > to ? [] : [placeAt(way, from), ...corners, placeAt(way, to)];
}

/** What the map must hold. It follows the charts' stretch, and not the cursor, so that it keeps still in play. */
let extent = { least: [0, 0, 0], most: [0, 0, 0] };

panel("timeline", ["from", "to"], () => {
  const { recording, from, to } = view;
  /** @param {"course" | "flight"} kind */
  const travelled = (kind) => recording.tracks(0, kind).flatMap((track) => inView(track.spans).flatMap((span) => covered(span, from, to)));
  // In a long fight, stray shots would shrink it to a speck.
  const shots = travelled("flight");
  const places = travelled("course").concat(shots.length > 40 ? [] : shots, recording.data.links.flat(), recording.data.walls.flat());
  /** @param {(a: number, b: number) => number} pick */
  const bound = (pick) => [0, 1, 2].map((axis) => places.reduce((best, at) => pick(best, at[axis]), places[0]?.[axis] ?? 0));
  extent = { least: bound(Math.min), most: bound(Math.max) };
});

/** The second axis is whichever of y and z is used more, since games differ on which is up. @param {number} width @param {number} height */
function projection(width, height) {
  const { least, most } = extent;
  const up = most[2] - least[2] > most[1] - least[1] ? 2 : 1;
  const [across, along] = [0, up].map((axis) => Math.max(most[axis] - least[axis], 4));
  const scale = Math.max(1e-12, Math.min((width - 70) / across, (height - 56) / along));
  const centre = [0, up].map((axis) => (least[axis] + most[axis]) / 2);
  /** @param {number[]} at */
  const pixel = (at) => [width / 2 + (at[0] - centre[0]) * scale, height / 2 - (at[up] - centre[1]) * scale];
  return { width, height, scale, centre, pixel };
}

/** @typedef {ReturnType<typeof projection> & {pen: CanvasRenderingContext2D}} Ground */

/** @param {Ground} ground @param {number[]} at @param {number} radius */
function circle({ pen, pixel }, at, radius) {
  const [x, y] = pixel(at);
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** @param {Ground} ground */
function drawScenery(ground) {
  const { pen, width, height, scale, centre, pixel } = ground;
  const step = roundStep(36 / scale);
  /** @param {number} axis @param {number} size */
  const lines = (axis, size) =>
    multiples(centre[axis] - size / scale, centre[axis] + size / scale, step).map((at) => Math.round(pixel([at, at, at])[axis]));
  pen.fillStyle = ink("wash");
  for (const x of lines(0, width)) pen.fillRect(x, 0, 1.5, height);
  for (const y of lines(1, height)) pen.fillRect(0, y, width, 1.5);
  caption(pen, `squares of ${rounded(step)}`, width - 8, height - 10, ink("faint"), "right");
  for (const link of view.recording.data.links) {
    stroke(pen, link.map(pixel), ink("line"), 3);
    pen.fillStyle = ink("cooldown");
    for (const node of link) circle(ground, node, 2.5), pen.fill();
  }
  for (const wall of view.recording.data.walls) stroke(pen, wall.map(pixel), ink("ink"), 3);
}

/** @param {Ground} ground */
function drawPaths(ground) {
  const [{ pen, pixel }, { recording, time }] = [ground, view];
  for (const { actor, spans } of recording.tracks(0, "course")) {
    const recent = spans.slice(countLeading(spans, (span) => (span[1] ?? Infinity) < time - TRAIL_SECONDS), countLeading(spans, (span) => span[0] <= time));
    const legs = recent.map((span) => covered(span, time - TRAIL_SECONDS, time).map(pixel));
    pen.globalAlpha = actor === view.actor ? 0.6 : 0.25;
    legs.forEach((leg, nth) => {
      stroke(pen, leg, recording.colour(actor), 2);
      // A gap between two legs is a teleport.
      if (nth) stroke(pen, [...legs[nth - 1].slice(-1), ...leg.slice(0, 1)], recording.colour(actor), 1.5, [1, 3]);
    });
  }
  pen.globalAlpha = 0.5;
  for (const [row, path] of recording.data.guides) {
    const age = time - recording.data.rows[row][0];
    if (age >= 0 && age < AFTERGLOW_SECONDS) stroke(pen, path.map(pixel), ink("tag"), 4, [2, 5]);
  }
  for (const track of recording.tracks(0, "flight")) {
    pen.globalAlpha = 0.5;
    const recent = track.spans.filter(([from, until]) => from <= time && (until ?? Infinity) > time - AFTERGLOW_SECONDS);
    for (const span of recent) stroke(pen, covered(span, -Infinity, time).map(pixel), recording.colour(track.actor));
    Object.assign(pen, { globalAlpha: 1, fillStyle: recording.colour(track.actor) });
    for (const way of factsAt(track, time)) circle(ground, placeAt(way, time), 3), pen.fill();
  }
  pen.globalAlpha = 1;
}

/** @param {number} machine */
function bodiesNow(machine) {
  return view.recording.cast.flatMap((actor) => {
    const body = view.recording.body(machine, actor, view.time);
    return body ? [{ actor, ...body }] : [];
  });
}

/** @param {Ground} ground */
function drawActors(ground) {
  const [{ pen, scale, pixel }, { recording, time }] = [ground, view];
  /** @type {number[][]} */
  const labels = [];
  const bodies = bodiesNow(0).sort((a, b) => Number(a.actor === view.actor) - Number(b.actor === view.actor) || b.radius - a.radius);
  for (const { actor, at, radius, course } of bodies) {
    const [colour, size] = [recording.colour(actor), Math.max(5, radius * scale)];
    stroke(pen, covered([time, null, course], time, course[course.length - 1][0]).map(pixel), colour, 1, [4, 3]);
    circle(ground, at, size);
    Object.assign(pen, { fillStyle: colour, globalAlpha: recording.colours.has(actor) ? 0.9 : 0.4 });
    pen.fill();
    Object.assign(pen, { globalAlpha: 1, strokeStyle: ink(actor === view.actor ? "ink" : "panel"), lineWidth: 1.5 });
    pen.setLineDash([]);
    pen.stroke();
  }
  for (const { actor, at, radius } of bodies.reverse()) {
    const [[x, y], size] = [pixel(at), Math.max(5, radius * scale)];
    const free = [y - size - 8, y + size + 9].find((line) => labels.every((it) => Math.abs(it[0] - x) > 44 || Math.abs(it[1] - line) > 11));
    if (free !== undefined) labels.push([x, free, actor]);
  }
  for (const { actor, at, radius } of view.machine ? bodiesNow(view.machine) : []) {
    circle(ground, at, Math.max(5, radius * scale) + 3);
    pen.strokeStyle = recording.colour(actor);
    pen.setLineDash([3, 2]);
    pen.stroke();
  }
  for (const [x, y, actor] of labels) caption(pen, recording.name(actor), x, y, ink("ink"), "center", 90);
}

panel("timeline", ["time", "from", "to", "actor", "machine", "looks"], () => {
  const { clientWidth, clientHeight } = byId("ground");
  const ground = { ...projection(clientWidth, clientHeight), pen: penFor(byId("map"), clientWidth, clientHeight) };
  [drawScenery, drawPaths, drawActors].forEach((draw) => draw(ground));
});

byId("map").onclick = (event) => {
  const { pixel } = projection(byId("ground").clientWidth, byId("ground").clientHeight);
  /** @param {{at: Place}} body */
  const distance = ({ at }) => Math.hypot(pixel(at)[0] - event.offsetX, pixel(at)[1] - event.offsetY);
  const [nearest] = bodiesNow(0).sort((a, b) => distance(a) - distance(b));
  if (nearest) choose({ actor: nearest.actor });
};
