// Programs on whole planes. Each tree grows to the right, and each node shows what it gives on one picture.

function filterOutput({ label, picture, bars }) {
  if (!bars) return html("img", { src: DATA.pictures[picture], alt: label });
  const outline = bars.map((level, k) => `V${255 - level}H${k + 1}`).join("");
  return svg("svg", { viewBox: `0 0 ${bars.length} 270`, preserveAspectRatio: "none" }, svg("path", { d: `M0 270${outline}V270` }));
}

/** Sizes are written into their parent's name, as in `blur(·, 2)`, where a dot stands for a branch. */
function filterTree(node) {
  const isBranch = (child) => "shape" in child || child.children.length > 0;
  const branches = node.children.filter(isBranch), listed = node.children.map((child) => (isBranch(child) ? "·" : child.label));
  const name = branches.length < listed.length ? `${node.label}(${listed.join(", ")})` : node.label;
  const enlarge = () => {
    const size = node.bars ? counted(node.shape[0], "feature") : `${node.shape[1]}×${node.shape[0]} pixels`;
    fill(byId("enlarged"), heading(name), quiet(`${size}, mostly from ${node.range.map(number).join(" to ")}`), filterOutput(node)).showModal();
  };
  return html("div", { class: "branch" },
    html("figure", "shape" in node ? pressable(enlarge) : {}, "shape" in node && filterOutput(node), html("figcaption", {}, name)),
    branches.length > 0 && html("div", { class: "branches" }, branches.map(filterTree)));
}

function filtersPanel({ filters, origin }) {
  if (!filters.length) return [];
  const hint = "shape" in filters[0].root
    ? `What each node gives on a picture of ${origin}, from dark (low) to bright (high). A node reads those to its right. Click one to enlarge it.`
    : "Run gpvision explore with --on INPUT to see what each node gives on a picture.";
  const card = ({ title, text, size, root }) => html("article", {},
    html("h3", { title: text }, title, html("span", { class: "quiet" }, ` ${counted(size, "node")}`)), filterTree(root));
  return [heading("Evolved filters"), quiet(hint), html("div", { class: "forest" }, filters.map(card))];
}

byId("enlarged").onclick = () => byId("enlarged").close();
