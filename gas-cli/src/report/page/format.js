// Numbers as text.

/** With up to `decimals`, and no zeros at the end. @param {number} value */
const rounded = (value, decimals = 6) => String(Number(value.toFixed(decimals)));
/** @param {number} seconds */
const secondsText = (seconds) => `${rounded(seconds, 3)} s`;
/** @param {Place} at */
const placeText = (at) => `(${at.slice(0, at[2] ? 3 : 2).map((part) => rounded(part, 2)).join(", ")})`;
/** @param {number} count */
const timesText = (count) => (count === 1 ? "" : `×${count}`);
/** @param {(string | null | false)[]} parts */
const listed = (...parts) => parts.filter(Boolean).join(", ");
/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** The 1, 2 or 5 times a power of ten that is at least `least`. @param {number} least */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** The multiples of `step` in a range. @param {number} from @param {number} to @param {number} step */
function multiples(from, to, step) {
  const first = Math.ceil(from / step);
  return Array.from({ length: clamp(Math.floor(to / step) - first + 1, 0, 200) }, (_, nth) => (first + nth) * step);
}
