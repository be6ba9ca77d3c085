// What the plots and lanes share: the ruler, the cursor, the actors' names and the pointer.

/** How each chart finds the event under a click. @type {WeakMap<EventTarget, (time: number, y: number) => number | undefined>} */
const pickers = new WeakMap();

/** Within a few pixels of `time`. @param {number[]} rows @param {number} time @param {(row: number) => number} penalty */
function nearestRow(rows, time, penalty = () => 0) {
  const { scale } = timeAxis();
  /** @param {number} row */
  const pixels = (row) => Math.abs(view.recording.data.rows[row][0] - time) * scale;
  return rows.filter((row) => pixels(row) < 8).sort((a, b) => pixels(a) + penalty(a) - pixels(b) - penalty(b))[0];
}

/** @param {MouseEvent} event */
const timeUnder = (event) => timeAxis().time(event.clientX - byId("sheet").getBoundingClientRect().left);

byId("sheet").onpointerdown = (down) => {
  if (!(down.target instanceof HTMLCanvasElement) || down.button !== 0) return;
  const row = pickers.get(down.target)?.(timeUnder(down), down.offsetY);
  if (row === undefined) seek(Number(timeUnder(down).toFixed(3)));
  else chooseRow(row);
  const drag = new AbortController();
  /** @param {PointerEvent} move */
  const scrub = (move) => Math.abs(move.clientX - down.clientX) > 2 && seek(Number(timeUnder(move).toFixed(3)));
  addEventListener("pointermove", scrub, drag);
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => drag.abort(), drag);
};

byId("sheet").onwheel = (event) => {
  const sideways = event.shiftKey ? event.deltaX || event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
  if (event.ctrlKey || event.metaKey) zoom(2 ** clamp(-event.deltaY / 150, -1, 1), timeUnder(event));
  else if (sideways) choose(stretchFrom(view.from + sideways / timeAxis().scale, view.to - view.from));
  else return;
  event.preventDefault();
};

panel("timeline", ["from", "to", "looks"], () => {
  const { pen, axis } = chartPen(byId("ruler"), 22);
  pen.clearRect(0, 0, axis.width, 17);
  for (const tick of axis.ticks) caption(pen, secondsText(tick), axis.x(tick), 10, ink("faint"), "center");
});

panel("timeline", ["time", "from", "to", "looks"], () => {
  byId("cursor").hidden = view.time < view.from || view.time > view.to;
  byId("cursor").style.left = `${Math.round(timeAxis().x(view.time))}px`;
});

panel("timeline", ["actor", "from", "to"], () => {
  const { recording } = view;
  const listable = actorsToList();
  const chips = listable.map((actor) => toggle(actor === view.actor, () => choose({ actor }), dot(recording.colour(actor)), recording.name(actor)));
  const others = recording.cast.filter((actor) => !listable.includes(actor));
  const more = element("select", "", new Option(`${others.length} more`));
  for (const actor of others) more.add(new Option(recording.name(actor)));
  more.onchange = () => choose({ actor: others[more.selectedIndex - 1] });
  fill(byId("actors"), [...chips, others.length > 0 && more]);
});
