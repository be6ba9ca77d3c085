// What the plots, the lanes and the map draw with.

/** The room for labels, left of the time axis. */
const GUTTER = 168;
const RIGHT_MARGIN = 14;

/** @type {Map<string, string>} */
const inks = new Map();
panel(null, ["looks"], () => inks.clear());

/** One of the style sheet's colours. @param {string} name */
const ink = (name) => entryOf(inks, name, () => getComputedStyle(document.body).getPropertyValue(`--${name}`));

/** Clears it, and scales it to the screen. @param {HTMLElement} target @param {number} width @param {number} height */
function penFor(target, width, height) {
  const canvas = /** @type {HTMLCanvasElement} */ (target);
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  return pen;
}

/** @param {CanvasRenderingContext2D} pen @param {number[][]} points @param {string} colour @param {number[]} dash */
function stroke(pen, points, colour, width = 1, dash = []) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dash);
  pen.stroke();
}

/**
 * Cut short if it is wider than `room`.
 * @param {CanvasRenderingContext2D} pen @param {string} text @param {number} x @param {number} y @param {string} colour
 * @param {CanvasTextAlign} align
 */
function caption(pen, text, x, y, colour, align = "left", room = Infinity) {
  let shown = text.slice(0, 80);
  for (let kept = shown.length - 1; kept > 0 && pen.measureText(shown).width > room; kept--) shown = `${text.slice(0, kept)}…`;
  Object.assign(pen, { fillStyle: colour, textAlign: align });
  pen.fillText(shown, x, y);
}

/** Between times and pixels, for the stretch in view. */
function timeAxis() {
  const width = byId("sheet").clientWidth;
  const right = Math.max(width - RIGHT_MARGIN, GUTTER + 1);
  const scale = (right - GUTTER) / (view.to - view.from);
  return {
    width,
    right,
    scale,
    /** @param {number} time */
    x: (time) => GUTTER + (clamp(time, view.from, view.to) - view.from) * scale,
    /** @param {number} x */
    time: (x) => clamp(view.from + (x - GUTTER) / scale, view.from, view.to),
    ticks: multiples(view.from, view.to, roundStep(70 / scale)),
  };
}

/** A canvas on the time axis, ruled. @param {HTMLElement} canvas @param {number} height */
function chartPen(canvas, height) {
  const axis = timeAxis();
  canvas.style.height = `${height}px`;
  const pen = penFor(canvas, axis.width, height);
  pen.fillStyle = ink("line");
  for (const tick of axis.ticks) pen.fillRect(Math.round(axis.x(tick)), 0, 1, height);
  return { pen, axis };
}

/**
 * @template T
 * @param {Span<T>[]} spans
 */
const inView = (spans) => spans.filter(([from, until]) => from <= view.to && (until ?? Infinity) >= view.from);
