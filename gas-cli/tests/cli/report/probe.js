// Lets a test use the page as a reader does. The test's own script follows this, and ends with `answer`.

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((it) => it.textContent.trim());
const press = (selector, text) => all(selector).find((it) => it.textContent.trim().startsWith(text)).click();

function enter(selector, value) {
  one(selector).value = value;
  for (const kind of ["input", "change"]) one(selector).dispatchEvent(new Event(kind));
}

const cells = (row) => [...row.cells].slice(1).map((cell) => cell.textContent);
const stateOf = (kind) => Object.fromEntries(all(`#state [data-kind=${kind}]`).map((row) => [row.dataset.name, cells(row)]));

/** How many of a canvas's pixels are of one colour, give or take its opacity. */
function pixels(canvas, colour) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const wanted = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return data.filter((_, at) => at % 4 === 0 && wanted.every((part, nth) => Math.abs(data[at + nth] - part) < 4)).length;
}

function answer(value) {
  document.documentElement.replaceChildren(`ANSWER:${encodeURIComponent(JSON.stringify({ errors, value }))}:ANSWER`);
}
