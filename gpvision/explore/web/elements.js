// Everything on the page is built here from text nodes, so a user's names are never read as markup.

const DATA = JSON.parse(document.getElementById("data").textContent);
// Okabe and Ito's palette, as in gpvision's pictures.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1d2430"];

const byId = (id) => document.getElementById(id);
const colourOf = (index) => COLOURS[index % COLOURS.length];
const greatest = (values, least = 0) => values.reduce((most, value) => Math.max(most, value ?? least), least);
const total = (values) => values.reduce((sum, value) => sum + value, 0);

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** `follow` is called with the view whenever that changes, for what should change without being built again. */
function build(element, { follow, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  if (follow) Object.assign(element, { follow }).classList.add("follows");
  return fill(element, ...children);
}

const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const heading = (...children) => html("h2", {}, ...children);
const subheading = (...children) => html("h3", {}, ...children);
const paragraph = (...children) => html("p", {}, ...children);
const quiet = (...children) => html("p", { class: "quiet" }, ...children);
const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
const table = (headings, rows) => html("table", {}, row("th", headings), rows.map((cells) => row("td", cells)));

/** The focus returns to the element with the same `key` when its panel is built again. */
const button = (key, onclick, attributes, ...children) => html("button", { "data-key": key, onclick, ...attributes }, ...children);

/** The attributes that make a shape work like a button, from the keyboard too. */
function pressable(key, action) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  };
  return { role: "button", tabindex: 0, "data-key": key, onclick: action, onkeydown };
}

/** Once `list` is on the page, scroll it, and nothing around it, to the first element that matches. */
function scrolledTo(selector, list) {
  queueMicrotask(() => {
    const [inner, outer] = [list.querySelector(selector), list].map((each) => each.getBoundingClientRect());
    list.scrollBy(inner.x - outer.x - (outer.width - inner.width) / 2, inner.y - outer.y - (outer.height - inner.height) / 2);
  });
  return list;
}

function number(value, digits = 3) {
  if (value === null) return "not finite";
  const rounded = Number(value.toPrecision(digits)), size = Math.abs(rounded);
  return (size && (size < 1e-6 || size >= 1e6) ? rounded.toExponential() : String(rounded)).replaceAll("-", "−");
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${number(100 * share)}%`;
const listed = (words) => new Intl.ListFormat("en-GB").format(words);
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function memoised(compute) {
  const results = new Map();
  return (key) => (results.has(key) ? results : results.set(key, compute(key))).get(key);
}

function legend(entries) {
  const entry = ([name, colour]) => html("span", { class: "entry" }, html("span", { class: "swatch", style: `background:${colour}` }), name);
  return html("p", { class: "quiet legend" }, entries.map(entry));
}
