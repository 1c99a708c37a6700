// Programs on whole planes, as trees in which each node shows what it gives on the slider's picture.

function filterOutput(model, { label, plane, bars, range }) {
  if (bars) {
    const outline = (levels) => `M0 270${levels.map((level, k) => `V${255 - level}H${k + 1}`).join("")}V270`;
    return svg("svg", { viewBox: `0 0 ${bars[0].length} 270`, preserveAspectRatio: "none" },
      svg("path", { follow: ({ frame }, path) => path.setAttribute("d", outline(bars[frame])) }));
  }
  return followingCanvas(label, async ({ frame }) => {
    const grid = model.planes[plane].shape.slice(1), values = (await readerOf(model.planes[plane]))(frame, grid);
    const heat = heatBitmap(values, grid, range);
    return (canvas) => Object.assign(canvas, { height: grid[0], width: grid[1] }).getContext("2d").drawImage(heat, 0, 0);
  });
}

/** Sizes are written into their parent's name, as in `blur(·, 2)`, where a dot stands for a branch. */
function filterTree(model, node) {
  const isBranch = (child) => "shape" in child || child.children.length > 0, branches = node.children.filter(isBranch);
  const parts = node.children.map((child) => (isBranch(child) ? "·" : child.label));
  const name = !parts.length ? node.meaning || node.label : branches.length < parts.length ? `${node.label}(${parts.join(", ")})` : node.label;
  const enlarge = () => {
    const size = node.bars ? counted(node.shape[0], "feature") : `${node.shape[1]}×${node.shape[0]} pixels`;
    const scale = !node.bars && scaleBar(HEAT_RAMP, node.range.map((each) => number(each)));
    const close = html("form", { method: "dialog" }, html("button", {}, "Close"));
    fill(byId("enlarged"), html("div", { class: "bar" }, heading(name), html("span", { class: "spacer" }), close),
      paragraph(capitalised(node.meaning)), quiet(size), filterOutput(model, node), scale, slider(model, "enlarged slider")).showModal();
    render();
  };
  const figure = "shape" in node
    ? html("button", { class: "output", onclick: enlarge, title: node.meaning }, filterOutput(model, node), html("span", {}, name))
    : html("span", { class: "node" }, name);
  return html("div", { class: "branch" }, html("div", { class: "head" }, figure),
    branches.length > 0 && html("div", { class: "branches" }, branches.map((child) => filterTree(model, child))));
}

function filtersPanel({ model }) {
  const hint = model.frames.length
    ? "Each step shows what it makes of the picture, from dark (low) to bright (high). Click one to enlarge it."
    : "To see what each node gives on a picture, run gpvision explore with --on INPUT.";
  const card = ({ title, text, size, root }) => html("article", {},
    html("h3", { title: text }, capitalised(title.replaceAll("_", " ")), html("span", { class: "quiet" }, ` ${counted(size, "node")}`)),
    paragraph(capitalised(root.meaning)), html("div", { class: "drawing" }, filterTree(model, root)));
  const picture = model.frames.length > 0 && followingCanvas("The picture", async ({ frame }) => {
    const image = await imageOf(model.frames[frame].picture);
    return (canvas) => drawFrame(canvas, model.frames[frame], image, { side: 160 });
  });
  return [
    heading("Evolved filters"), quiet(hint, " In the sentences, an arrow means “and then”, and sizes are in pixels."),
    picture && html("div", { class: "picker" }, picture, slider(model, "filter slider")),
    html("div", { class: "forest" }, model.filters.map(card)),
  ];
}

byId("enlarged").onclose = () => fill(byId("enlarged"));
