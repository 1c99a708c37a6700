// Everything on the page is built here from text nodes, so a user's names are never read as markup.

const DATA = JSON.parse(document.getElementById("data").textContent);
// Okabe and Ito's palette, as in gpvision's pictures.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1d2430"];

const byId = (id) => document.getElementById(id);
const colourOf = (index) => COLOURS[index % COLOURS.length];
const greatest = (values, least = 0) => values.reduce((most, value) => Math.max(most, value ?? least), least);

function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const quiet = (...children) => html("p", { class: "quiet" }, ...children);

/** The attributes that make a shape work like a button, from the keyboard too. */
function pressable(action) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  };
  return { role: "button", tabindex: 0, onclick: action, onkeydown };
}

function number(value) {
  if (value === null) return "not finite";
  const rounded = Number(value.toPrecision(3)), size = Math.abs(rounded);
  return (size && (size < 1e-4 || size >= 1e6) ? rounded.toExponential() : String(rounded)).replaceAll("-", "−");
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** From 0 to 1, over four orders of magnitude below the greatest impact, as most impacts are small. */
const strength = (impact, most) => (impact > 0 ? Math.max(0, 1 + Math.log10(impact / most) / 4) ** 2 : 0);

function shade(impact, most) {
  return `rgb(${[245, 145, 62].map((full) => Math.round(255 + strength(impact, most) * (full - 255)))})`;
}
