// Making elements. Text only ever becomes a text node, so no name can turn into markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string} classes
 * @param {...Child} children
 */
function element(tag, classes = "", ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  fill(made, children);
  return made;
}

/** @param {Element} parent @param {Child[]} children */
function fill(parent, children) {
  const all = document.createDocumentFragment();
  for (const child of children) if (child) all.append(child);
  parent.replaceChildren(all);
}

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {string} id */
const readData = (id) => JSON.parse(byId(id).textContent ?? "");
/** @param {string} text */
const faint = (text) => element("span", "faint", text);

/** @param {string} classes @param {() => void} action @param {...Child} children */
function button(classes, action, ...children) {
  const made = element("button", classes, ...children);
  made.onclick = action;
  return made;
}

/** @param {boolean} isOn @param {() => void} action @param {...Child} children */
function toggle(isOn, action, ...children) {
  const made = button("", action, ...children);
  made.setAttribute("aria-pressed", String(isOn));
  return made;
}

/** @param {string} colour */
function dot(colour) {
  const made = element("span", "dot");
  made.style.background = colour;
  return made;
}

/** @param {string} id @param {[value: string | number, label: string][]} options @param {string | number} chosen */
function fillSelect(id, options, chosen) {
  fill(byId(id), options.map(([value, label]) => new Option(label, String(value), false, value === chosen)));
}
