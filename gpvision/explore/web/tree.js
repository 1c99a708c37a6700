// The tree grows to the right with one leaf a row, so that its labels stay level at any size.

const ROW = 26, BOX = 20, GAP = 46, LETTER = 7.3, MARGIN = 14;

function unpack([label, kind, role, size, impact, probe, children]) {
  return { label, kind, role, size, impact, probe, children: children.map(unpack), folded: false };
}

const descendants = (node) => [node, ...node.children.flatMap(descendants)];

class TreeView {
  constructor(element, onSelect) {
    Object.assign(this, { element, onSelect, layer: svg("g"), x: 0, y: 0, scale: 1 });
    fill(element, this.layer);
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      const frame = element.getBoundingClientRect();
      this.zoom(event.deltaY < 0 ? 1.12 : 1 / 1.12, event.clientX - frame.left, event.clientY - frame.top);
    }, { passive: false });
    element.addEventListener("pointerdown", (start) => this.drag(start));
  }

  show(root) {
    this.root = root;
    this.nodes = descendants(root);
    this.mostImpact = greatest(this.nodes.map((node) => node.impact));
    this.selected = root;
    this.foldToFit();
  }

  /** Open the nodes that matter most, for as long as the tree stays readable. */
  foldToFit() {
    const weight = (node) => greatest(node.children.map((child) => child.impact)) + node.size * 1e-9;
    for (const node of this.nodes) node.folded = node.children.length > 0;
    let spareRows = Math.floor(this.element.clientHeight / ROW / 0.85) - 2;
    for (const waiting = [this.root]; waiting.length; ) {
      const node = waiting.sort((a, b) => weight(a) - weight(b)).pop();
      if (!node.folded || node.children.length - 1 > spareRows) continue;
      node.folded = false;
      spareRows -= node.children.length - 1;
      waiting.push(...node.children);
    }
    this.draw();
    this.fit();
  }

  /** A tree too large to read whole opens at a readable size, around its root. */
  unfoldAll() {
    for (const node of this.nodes) node.folded = false;
    this.draw();
    this.fit(0.7);
  }

  /** The node that was clicked stays where it is on the screen. */
  toggle(node) {
    const before = node.y;
    node.folded = !node.folded;
    this.draw();
    this.move(this.x, this.y + (before - node.y) * this.scale, this.scale);
    node.handle.focus({ preventScroll: true });
  }

  select(node) {
    this.selected?.shape?.classList.remove("selected");
    this.selected = node;
    node?.shape.classList.add("selected");
    this.onSelect(node);
  }

  draw() {
    const shapes = [];
    let rows = 0;
    this.width = 0;
    const place = (node, left) => {
      const right = left + Math.max(BOX + 4, LETTER * node.label.length + 12);
      const shown = node.folded ? [] : node.children;
      for (const child of shown) place(child, right + GAP);
      node.y = shown.length ? (shown[0].y + shown.at(-1).y) / 2 : ROW * rows++ + ROW / 2;
      shapes.push(...shown.flatMap((child) => this.edge(node, child, right)), this.box(node, left, right));
      if (node.children.length) shapes.push(this.foldHandle(node, right));
      this.width = Math.max(this.width, right + (node.folded ? GAP : 0));
    };
    place(this.root, 0);
    this.height = rows * ROW;
    fill(this.layer, shapes);
  }

  edge(parent, child, from) {
    const width = 1 + 1.5 * strength(child.impact, this.mostImpact);
    return [
      svg("path", { d: `M${from} ${parent.y}h18V${child.y}h${GAP - 18}`, "stroke-width": width }),
      child.role && svg("text", { class: "role", x: from + 32, y: child.y - 7 }, child.role),
    ];
  }

  box(node, left, right) {
    const classes = `node ${node.kind} ${node === this.selected ? "selected" : ""}`;
    const colour = shade(node.impact, this.mostImpact);
    return (node.shape = svg("g", { class: classes, ...pressable(() => this.select(node)) },
      svg("rect", { x: left, y: node.y - BOX / 2, width: right - left, height: BOX, rx: 5, fill: colour }),
      svg("text", { x: (left + right) / 2, y: node.y }, node.label)));
  }

  foldHandle(node, from) {
    const label = node.folded ? `${node.size - 1}›` : "‹", width = 6 + 6.2 * label.length;
    const attributes = { class: "fold", "aria-expanded": !node.folded, ...pressable(() => this.toggle(node)) };
    return (node.handle = svg("g", attributes,
      svg("rect", { x: from + 2, y: node.y - 6.5, width, height: 13, rx: 6.5 }),
      svg("text", { x: from + 2 + width / 2, y: node.y }, label)));
  }

  fit(leastScale = 0) {
    const { clientWidth: width, clientHeight: height } = this.element;
    const whole = Math.min(1.3, (width - 2 * MARGIN) / this.width, (height - MARGIN) / this.height);
    const scale = Math.max(whole, leastScale), spare = height - this.height * scale;
    const y = spare >= 0 ? spare / 2 : Math.min(0, Math.max(spare, height / 2 - this.root.y * scale));
    this.move(Math.max(MARGIN, (width - this.width * scale) / 2), y, scale);
  }

  zoom(factor, x = this.element.clientWidth / 2, y = this.element.clientHeight / 2) {
    const change = Math.min(4, Math.max(0.03, this.scale * factor)) / this.scale;
    this.move(x + (this.x - x) * change, y + (this.y - y) * change, this.scale * change);
  }

  drag(start) {
    const { x, y } = this, release = new AbortController(), until = { signal: release.signal };
    const follow = (now) => this.move(x + now.clientX - start.clientX, y + now.clientY - start.clientY, this.scale);
    addEventListener("pointermove", follow, until);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => release.abort(), until);
  }

  move(x, y, scale) {
    Object.assign(this, { x, y, scale });
    this.layer.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }
}
