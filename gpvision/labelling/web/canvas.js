// The picture with its marks, and the gestures on it. Coordinates are the picture's own pixels.

const COLOURS = ["#00d68f", "#ff6ad5", "#38bdf8", "#ff9f1c", "#b388ff", "#c6f432", "#ff8a80", "#5eead4"];
const BACKGROUND = "#1030a0";
// In screen pixels: how far a press may move and still be a click, and how near a click must be to an object.
const CLICK_SLACK = 4, REACH = 8;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const colourOf = index => COLOURS[index % COLOURS.length];

function shape(tag, attributes, colour) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (colour) element.style.setProperty("--class", colour);
  return element;
}

const pathOf = (lines, end = "Z") => lines.map(line => `M${line.join("L")}${end}`).join("");

export class Canvas {
  tool = "box";
  label = null;
  classes = [];
  // The brush's width on the screen.
  brush = 10;
  view = null;
  #zoom = 1;
  #scale = 1;
  #cursor = null;
  #gesture = null;
  #unsent = [];
  #objects = new Map();

  constructor(svg, onPaint) {
    this.svg = svg;
    this.onPaint = onPaint;
    new ResizeObserver(() => this.#resize()).observe(svg.parentNode, { box: "border-box" });
    svg.oncontextmenu = event => event.preventDefault();
    // Only the keys give an object the focus.
    svg.onmousedown = event => event.button === 1 || (svg.focus({ preventScroll: true }), event.preventDefault());
    svg.onpointerdown = event => {
      if (!this.view || event.button === 1) return;
      svg.setPointerCapture(event.pointerId);
      this.#moveTo(this.#pointOf(event));
      this.#begin(event.button === 2 || event.shiftKey);
    };
    svg.onpointermove = event => this.view && this.#moveTo(this.#pointOf(event));
    svg.onpointerup = () => this.#end();
    svg.onpointercancel = () => this.cancel();
    svg.onpointerleave = () => this.#gesture || this.#moveTo(null);
    svg.addEventListener("wheel", event => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomBy(event.deltaY < 0 ? 1.25 : 0.8);
    }, { passive: false });
  }

  show(view, highlighted) {
    const [height, width] = view.shape, image = this.svg.querySelector("image");
    const focused = this.#objects.get(document.activeElement);
    if (view.number !== this.view?.number) {
      this.cancel();
      image.setAttribute("href", `pictures/${view.number}`);
      for (const [name, value] of Object.entries({ width, height })) image.setAttribute(name, value);
      this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    }
    this.view = view;
    this.#objects = new Map(view.objects.map(object => {
      const attributes = { class: `object ${object.kind}`, d: pathOf(object.outline), tabindex: -1, role: "button" };
      const element = shape("path", { ...attributes, "aria-label": `${object.kind} ${object.label}` }, this.#colour(object.label));
      return [element, object];
    }).sort(([, a], [, b]) => a.outline[0][0][0] - b.outline[0][0][0]));
    const areas = ["background", "ignored"].map(kind => shape("path", { class: kind, d: pathOf(view[kind] ?? []) }));
    const [x, y, w, h] = highlighted ?? [];
    const event = highlighted ? [shape("rect", { class: "event", x, y, width: w, height: h })] : [];
    this.svg.querySelector("#marks").replaceChildren(...areas, ...this.#objects.keys(), ...event);
    this.#resize();
    if (focused) (this.#nearest(focused.outline[0][0]) ?? this.svg).focus({ preventScroll: true });
  }

  // The paints that the view does not hold yet.
  showUnsent(paints) {
    this.#unsent = paints;
    this.#drawPending();
  }

  use(tool) {
    this.tool = tool;
    this.cancel();
    this.svg.classList.toggle("picking", tool === "box");
  }

  zoomBy(factor) {
    if (!this.view) return;
    const viewport = this.svg.parentNode, before = this.#scale;
    const { left, top, width, height } = viewport.getBoundingClientRect();
    const fixed = this.#cursor ?? this.#pointOf({ clientX: left + width / 2, clientY: top + height / 2 });
    this.#zoom = Math.min(64, Math.max(1, this.#zoom * factor));
    this.#resize();
    viewport.scrollBy(...fixed.map(each => each * (this.#scale - before)));
  }

  cancel() {
    this.#gesture = null;
    this.#drawPending();
  }

  // Returns whether the key was the canvas's.
  press({ key, shiftKey }) {
    if (!this.view) return false;
    const elements = [...this.#objects.keys()], place = elements.indexOf(document.activeElement);
    if (key in ARROWS) {
      const sides = this.view.shape.toReversed(), step = (shiftKey ? 2 : 12) / this.#scale;
      const from = this.#cursor ?? sides.map(side => side / 2);
      this.#moveTo(from.map((each, axis) => Math.min(sides[axis], Math.max(0, each + step * ARROWS[key][axis]))));
      this.svg.querySelector("#cursor").scrollIntoView({ block: "nearest", inline: "nearest" });
    } else if (key === " " && this.#cursor) this.#gesture ? this.#end() : this.#begin(shiftKey);
    else if (key === "Escape") this.cancel();
    else if (key === "j") elements[(place + 1) % elements.length]?.focus();
    else if (key === "k") elements.at(Math.max(place, 0) - 1)?.focus();
    else if (["a", "r", "Delete"].includes(key)) {
      const element = elements[place] ?? (this.#cursor && this.#nearest(this.#cursor));
      if (element) this.#decide(this.#objects.get(element), key === "a");
    } else return false;
    return true;
  }

  #begin(negative) {
    const label = negative || this.tool === "eraser" ? null : this.label;
    const width = Math.min(2000, Math.max(1, this.brush / this.#scale));
    this.#gesture = { tool: this.tool === "box" ? "box" : "brush", label, width, lines: [[this.#cursor]] };
    this.#drawPending();
  }

  #moveTo(point) {
    this.#cursor = point;
    const line = this.#gesture?.lines[0];
    if (line) line[this.#gesture.tool === "box" ? 1 : line.length] = point;
    this.#drawPending();
  }

  #end() {
    const paint = this.#gesture;
    this.cancel();
    if (!paint) return;
    const [from, to = from] = paint.lines[0];
    const isClick = Math.hypot(to[0] - from[0], to[1] - from[1]) * this.#scale < CLICK_SLACK;
    if (paint.tool !== "box" || !isClick) return this.onPaint(paint);
    const object = this.#objects.get(this.#nearest(from));
    if (object) this.#decide(object, paint.label !== null && (object.kind !== "labelled" || object.label !== this.label));
  }

  #decide(object, accepted) {
    // To reject a proposal is not to take back a label within it.
    const beneath = !accepted && object.kind === "proposed";
    this.onPaint({ tool: "outline", label: accepted ? this.classFor(object) : null, lines: object.outline, beneath });
  }

  // The class that an object gets when it is accepted: the model's, unless that is none of the user's.
  classFor({ kind, label }) {
    return kind !== "labelled" && this.classes.includes(label) ? label : this.label;
  }

  #nearest([x, y]) {
    const elements = [...this.#objects.keys()], reach = REACH / this.#scale;
    const distance = element => this.#objects.get(element).outline.flat()
      .reduce((least, point) => Math.min(least, Math.hypot(point[0] - x, point[1] - y)), Infinity);
    const under = elements.filter(element => element.isPointInFill(new DOMPoint(x, y)));
    return under.find(element => element.matches(".proposed")) ?? under[0]
      ?? elements.map(each => [distance(each), each]).filter(([far]) => far < reach).sort(([a], [b]) => a - b)[0]?.[1];
  }

  #drawPending() {
    const paints = [...this.#unsent, this.#gesture].filter(Boolean).map(({ tool, label, lines, width }) => {
      const [[x0, y0], [x1, y1] = [x0, y0]] = lines[0];
      const d = { box: `M${x0},${y0}H${x1}V${y1}H${x0}Z`, brush: pathOf(lines, "h0"), outline: pathOf(lines) }[tool];
      return shape("path", { class: tool, d, "stroke-width": width ?? 0 }, label === null ? BACKGROUND : this.#colour(label));
    });
    this.svg.querySelector("#pending").replaceChildren(...paints);
    const cursor = this.svg.querySelector("#cursor"), [cx, cy] = this.#cursor ?? [0, 0];
    const r = this.#cursor ? (this.tool === "box" ? 2 : this.brush / 2) / this.#scale : 0;
    for (const [name, value] of Object.entries({ cx, cy, r })) cursor.setAttribute(name, value);
  }

  #resize() {
    if (!this.view) return;
    const [height, width] = this.view.shape, viewport = this.svg.parentNode;
    this.#scale = this.#zoom * Math.min((viewport.offsetWidth - 1) / width, (viewport.offsetHeight - 1) / height);
    Object.assign(this.svg.style, { width: `${width * this.#scale}px`, height: `${height * this.#scale}px` });
    this.svg.classList.toggle("enlarged", this.#scale > 5);
  }

  #pointOf({ clientX, clientY }) {
    const { left, top } = this.svg.getBoundingClientRect();
    return [clientX - left, clientY - top].map(each => Math.round(100 * each / this.#scale) / 100);
  }

  #colour(label) {
    return colourOf(Math.max(0, this.classes.indexOf(label)));
  }
}
