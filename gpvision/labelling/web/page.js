// The page: it asks the server for its state a few times a second, and draws what has changed.

import { Canvas, colourOf } from "./canvas.js";
import { Refused, ask, post, send, unsent } from "./outbox.js";
import { element, keepInStep, thumbnail } from "./strips.js";

const POLL_MS = 300, OFFERED = 6;
const $ = selector => document.querySelector(selector);
const pool = JSON.parse($("#pool").textContent);
const numberAt = position => pool.numbers?.[position] ?? pool.first + position;
const positionOf = number => pool.numbers?.indexOf(number) ?? number - pool.first;
const isInPool = number => Number.isInteger(number) && positionOf(number) >= 0 && positionOf(number) < pool.count;

const canvas = new Canvas($("#canvas"), paint => edit({ paints: [paint] }));
const addedClasses = [], skipped = new Set();
let state = null, events = [], complaint = "", failure = "", closed = false;
// What the canvas and the events were last drawn from.
let shownView = "", shownEvents = null;

function wanted() {
  const place = new URLSearchParams(location.hash.slice(1)), number = Number(place.get(pool.noun) ?? NaN);
  return { number: isInPool(number) ? number : null, event: events[place.get("event")] };
}

function go(number, { event, replace = false } = {}) {
  const hash = `#${pool.noun}=${number}${event === undefined ? "" : `&event=${event}`}`;
  if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
  refresh();
}

// Whether the canvas shows what the address names, and not still the picture before it.
const isCurrent = () => canvas.view?.number === wanted().number;

function edit(change) {
  complaint = "";
  post({ number: canvas.view.number, ...change });
  draw();
  refresh();
}

function goOn() {
  const { number } = wanted(), taken = new Set([...state.labelled.map(([each]) => each), ...unsent().map(each => each.number)]);
  skipped.add(number);
  let next = state.offered.find(each => !skipped.has(each) && !taken.has(each));
  // When the offers run out, go to the picture that lies farthest from all that were seen.
  const seen = [-1, pool.count, ...[...taken, ...skipped].map(positionOf)].sort((a, b) => a - b);
  const [gap, start] = seen.slice(1).map((end, k) => [end - seen[k], seen[k]]).sort(([a], [b]) => b - a)[0];
  next ??= gap > 1 ? numberAt(start + (gap >> 1)) : numberAt((positionOf(number) + 1) % pool.count);
  go(next);
}

function finish() {
  if (!isCurrent()) return;
  const proposed = canvas.view.objects.filter(object => object.kind === "proposed");
  edit({ finish: true, paints: proposed.map(each => ({ tool: "outline", label: canvas.classFor(each), lines: each.outline, beneath: true })) });
  goOn();
}

// A command comes after the edits that were made before it.
async function command(path) {
  try {
    complaint = "";
    await send();
    return await ask(path, "POST");
  } catch (error) {
    complaint = error instanceof TypeError ? "That needs the server, which does not answer." : error.message;
    return null;
  } finally {
    refresh();
  }
}

async function undo(way) {
  const { number = null } = await command(way) ?? {};
  if (number !== null && number !== wanted().number) go(number);
}

async function close() {
  Object.assign($("#close"), { disabled: true }).firstChild.textContent = "Waiting for the model… ";
  const last = await command("close");
  Object.assign($("#close"), { disabled: false }).firstChild.textContent = "Finish and close ";
  if (!last) return;
  closed = true;
  for (const part of ["main", "#close", "#saving", "#problem"]) $(part).hidden = true;
  $("#closed").hidden = false;
  if (!last.saved) $("#model-saved").textContent = `No model was saved. ${last.problem}`;
}

let refreshing = false, again = false;

async function refresh() {
  again = true;
  if (refreshing || closed) return;
  refreshing = true;
  while (again) {
    again = false;
    try {
      await catchUp();
      failure = "";
    } catch (error) {
      if (error instanceof Refused) complaint = error.message;
      else failure = error instanceof TypeError ? "The server does not answer; run the same command again." : error.message;
      shownView = error instanceof Refused ? shownView : "";
    }
    draw();
  }
  refreshing = false;
}

async function catchUp() {
  await send();
  state = await ask("state");
  canvas.classes = [...new Set([...state.classes, ...addedClasses])];
  canvas.label ??= canvas.classes[0];
  if (shownEvents !== state.revision) [events, shownEvents] = [await ask("events"), state.revision];
  const first = state.offered[0] ?? state.labelled[0]?.[0];
  if (wanted().number === null && first !== undefined) return go(first, { replace: true });
  const { number, event } = wanted(), key = [location.hash, state.revision, state.generation].join();
  if (number === null || key === shownView) return;
  shownView = key;
  const view = await ask(`views/${number}`);
  if (number === wanted().number) canvas.show(view, event?.box);
  else shownView = "";
}

function draw() {
  const waiting = unsent(), { number } = wanted();
  const kept = waiting.length ? ` This browser keeps ${counted(waiting.length, "change")} until they can be saved.` : "";
  setText("#saving", failure ? failure + kept : waiting.length ? "Saving…" : "Every change is saved.");
  $("#saving").classList.toggle("unsaved", Boolean(failure));
  setText("#problem", complaint);
  canvas.showUnsent(waiting.filter(each => each.number === canvas.view?.number).flatMap(each => each.paints));
  for (const button of document.querySelectorAll("[data-tool]")) button.ariaPressed = button.dataset.tool === canvas.tool;
  if (!state) return;
  // For programs that drive the page.
  document.body.dataset.state = !isCurrent() || waiting.length || again ? "busy" : state.saved ? "saved" : state.learnt ? "learnt" : "behind";
  $("#undo").disabled = !state.canUndo && !waiting.length;
  $("#redo").disabled = !state.canRedo;
  if (number !== null && !$("#position").matches(":active")) $("#position").value = positionOf(number);
  const finished = new Map(state.labelled).get(number), progress = { true: " · finished", false: " · partly labelled" }[finished] ?? "";
  setText("#place", !isCurrent() ? "Loading…" : `${pool.noun === "frame" ? `Frame ${number}` : `Picture ${number}: ${canvas.view.name}`}${progress}`);
  drawModel();
  drawStrips(number);
}

function drawModel() {
  const [score, pictures] = state.heldOut ?? [];
  const parts = state.heldOut
    ? [element("strong", {}, `F ${score.toFixed(2)}`), ` on ${counted(pictures, `held-out ${pool.noun}`)}`]
    : [`No score yet. It needs one labelled ${pool.noun} to hold out, and another to learn from.`];
  if ($("#score").textContent !== element("p", {}, ...parts.map(part => part.textContent ?? part)).textContent) $("#score").replaceChildren(...parts);
  const rest = state.saved ? `It has learnt from ${counted(state.labelled.length, pool.noun)}, and is saved.` : state.problem;
  setText("#doing", state.doing ? `${state.doing}…` : rest);
}

function drawStrips(current) {
  keepInStep($("#classes"), canvas.classes, name => name, (name, index) => {
    const button = element("button", { onclick: () => { canvas.label = name; draw(); } }, `${name} `);
    button.style.setProperty("--class", colourOf(index));
    if (index < 9) button.append(element("kbd", {}, button.dataset.key = index + 1));
    return button;
  }, (button, name) => { button.ariaPressed = name === canvas.label; });
  const pictures = (strip, items) => keepInStep($(`${strip} .strip`), items, ([number]) => number,
    ([number]) => thumbnail(`pictures/${number}?small`, () => go(number)),
    (button, [number, finished]) => {
      button.ariaCurrent = number === current;
      button.lastChild.textContent = `${number}${{ true: " ✓", false: " partly" }[finished] ?? ""}`;
    });
  pictures("#offered", state.offered.slice(0, OFFERED).map(number => [number]));
  pictures("#labelled", state.labelled);
  $("#events").hidden = !events.length;
  keepInStep($("#events .strip"), events, (_, index) => index, ({ number }, index) => {
    const reject = async () => { go(number, { event: index }); await command(`events/${index}/reject`); };
    return element("div", {}, thumbnail(`events/${index}`, () => go(number, { event: index })), element("button", { onclick: reject }));
  }, (card, event) => {
    card.classList.toggle("wrong", event.wrong);
    card.firstChild.ariaCurrent = event === wanted().event;
    card.firstChild.lastChild.textContent = `frame ${event.number}`;
    card.lastChild.textContent = event.wrong ? "Marked wrong" : "Mark wrong";
  });
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// A screen reader speaks a status again whenever it is set.
function setText(selector, text) {
  if ($(selector).textContent !== text) $(selector).textContent = text;
}

function step(by) {
  const position = positionOf(wanted().number) + by;
  if (position >= 0 && position < pool.count) go(numberAt(position), { replace: true });
}

function setBrush(by = 0) {
  $("#width").stepUp(by);
  canvas.brush = 2.5 * Math.SQRT2 ** $("#width").value;
  draw();
}

const actions = {
  finish, close,
  skip: () => state && goOn(),
  undo: () => undo("undo"),
  redo: () => undo("redo"),
  earlier: () => step(-1),
  later: () => step(1),
  "zoom-in": () => canvas.zoomBy(1.5),
  "zoom-out": () => canvas.zoomBy(1 / 1.5),
  hide: () => { $("#hide").ariaPressed = $("#canvas").classList.toggle("bare"); },
};
for (const [id, action] of Object.entries(actions)) $(`#${id}`).onclick = action;
for (const button of document.querySelectorAll("[data-tool]")) button.onclick = () => { canvas.use(button.dataset.tool); draw(); };
$("#width").oninput = () => setBrush();
$("#position").oninput = event => go(numberAt(Number(event.target.value)), { replace: true });
$("#new-class").onsubmit = event => {
  event.preventDefault();
  const name = event.target[0].value.trim();
  if (!name) return;
  canvas.label = canvas.classes.find(each => each.toLowerCase() === name.toLowerCase()) ?? name;
  addedClasses.push(canvas.label);
  event.target.reset();
  $("#canvas").focus();
  refresh();
};

// After a click with the mouse, Enter and the arrows should still be the page's keys, and not that control's.
addEventListener("click", event => event.detail && event.target.closest("button, [type=range]") && $("#canvas").focus({ preventScroll: true }));
addEventListener("keydown", event => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key, control = event.target.closest("button, input, summary");
  if (closed || event.altKey || control?.type === "text") return;
  if (control && (key === "Enter" || key === " " || (control.type === "range" && key.startsWith("Arrow")))) return;
  if ((event.ctrlKey || event.metaKey) && !["z", "y"].includes(key)) return;
  const alias = { "=": "+", z: event.shiftKey ? "y" : "z" }[key] ?? key;
  const button = [...document.querySelectorAll("[data-key]")].find(each => each.dataset.key === alias);
  // A held Enter would accept pictures that nobody has seen.
  if (button) event.repeat && key === "Enter" || button.click();
  else if (key === "[" || key === "]") setBrush(key === "[" ? -1 : 1);
  else if (key === "c") $("#new-class input").focus();
  else if (key === "w") $("#events [aria-current=true] + button")?.click();
  else if (!canvas.press({ key, shiftKey: event.shiftKey })) return;
  event.preventDefault();
});
addEventListener("popstate", refresh);

canvas.use(pool.noun === "frame" ? "box" : "brush");
setBrush();
setInterval(() => refreshing || refresh(), POLL_MS);
refresh();
