// A tree as nested boxes. It grows to the right on a wide screen, and is an indented list on a narrow one.

const OPEN_LEAVES = 16, IMPACT_DECADES = 3, IMPACT_COLOUR = [245, 145, 62];
const trees = new WeakMap();

/** Its nodes have a `row` of the team's table, and their `position` in the program. */
function treeOf(team, form) {
  const branch = (index, position, role) => {
    const row = team.nodes[index], starts = [position + 1];
    for (const child of row.children ?? []) starts.push(starts.at(-1) + team.nodes[child].size);
    const children = (row.children ?? []).map((child, k) => branch(child, starts[k], row.roles?.[k]));
    return { row, position, role, children, impact: form.impacts[position] ?? null, label: row.label ?? team.terms[row.term][0] };
  };
  if (!trees.has(form)) trees.set(form, branch(form.root, 0));
  return trees.get(form);
}

const descendants = (node) => [node, ...node.children.flatMap(descendants)];
const sizeOf = (team, program) => team.nodes[program.forms[0].root].size;
/** The team's trees, with the open program in its tree's place. */
const programsOf = ({ team, member, program }) => team.members.map((each) => (each === member ? program : each.own));

/** The top of the one scale on which all the team's trees, and their fronts, are shaded. */
const mostImpactOf = memoised((team) => greatest(team.members.flatMap(({ own }) => own.forms[0].impacts)));

function shade(team, impact) {
  const most = mostImpactOf(team);
  const strength = impact > 0 && most > 0 ? Math.min(1, Math.max(0, 1 + Math.log10(impact / most) / IMPACT_DECADES)) : 0;
  return `background:rgb(${IMPACT_COLOUR.map((full) => Math.round(255 + strength * (full - 255)))})`;
}

/** What lies below the scale counts as none. */
const impactText = (team, impact) =>
  impact === null ? "" : Math.abs(impact) < mostImpactOf(team) / 10 ** IMPACT_DECADES ? "0" : number(impact, 2);

function impactLegend(team) {
  const ticks = Array.from({ length: IMPACT_DECADES + 1 }, (_, k) => number(mostImpactOf(team) / 10 ** (IMPACT_DECADES - k), 2));
  return html("div", { class: "bar", id: "shading" },
    mostImpactOf(team) > 0 && scaleBar(`linear-gradient(to right, #fff, rgb(${IMPACT_COLOUR}))`, ticks),
    quiet(`Shading and small figures show impact: how much the team's ${lossName(team)} rises if that node is replaced by a constant.`,
      " Below 0, these cases do better without it."));
}

const lossName = ({ measure }) => (measure === "log loss" ? "log loss, a smooth measure of its error," : measure);

/** The nodes that start unfolded: those that matter most, and those above the selected one. */
function unfoldedNodes(root, selected) {
  const open = new Set(), weight = (node) => greatest(node.children.map((child) => child.impact)) + node.row.size * 1e-9;
  for (let waiting = [root], leaves = 1; waiting.length; ) {
    const node = waiting.sort((a, b) => weight(a) - weight(b)).pop();
    const isAbove = selected && node.position < selected.position && selected.position < node.position + node.row.size;
    if (!node.children.length || (leaves + node.children.length - 1 > OPEN_LEAVES && !isAbove)) continue;
    open.add(node);
    leaves += node.children.length - 1;
    waiting.push(...node.children);
  }
  return open;
}

function branchView(team, node, unfolded) {
  const select = () => {
    go({ node: node.position }, { replace: true });
    if (innerWidth < 800) byId("inspector").scrollIntoView({ block: "nearest" });
  };
  const follow = (view, element) => (element.ariaPressed = view.node === node);
  const box = button(`node ${node.position}`, select, { class: `node ${node.row.kind}`, style: shade(team, node.impact), follow },
    html("span", {}, node.label), node.row.kind !== "constant" && html("small", {}, impactText(team, node.impact)));
  const role = node.role && html("span", { class: "role" }, node.role);
  if (!node.children.length) return html("div", { class: "branch" }, html("div", { class: "head" }, role, box));
  const below = html("div", { class: "branches" }, node.children.map((child) => branchView(team, child, unfolded)));
  const fold = button(`fold ${node.position}`, () => fold.unfold(below.hidden),
    { class: "fold", "aria-label": `The nodes below ${node.label}` });
  fold.unfold = (open) => {
    below.hidden = !open;
    fill(fold, open ? "‹" : `${node.row.size - 1} ›`).ariaExpanded = open;
  };
  fold.reset = () => fold.unfold(unfolded.has(node));
  fold.reset();
  return html("div", { class: "branch" }, html("div", { class: "head" }, role, box, fold), below);
}

/** A finger scrolls by itself. */
function dragToScroll(start) {
  if (start.pointerType !== "mouse") return;
  const area = start.currentTarget, release = new AbortController(), until = { signal: release.signal };
  addEventListener("pointermove", ({ movementX, movementY }) => area.scrollBy(-movementX, -movementY), until);
  addEventListener("pointerup", () => release.abort(), until);
}

function treePanel({ team, member, program, form, tree, node }) {
  const drawing = branchView(team, tree, unfoldedNodes(tree, node)), folds = [...drawing.querySelectorAll(".fold")];
  const area = html("div", { class: "drawing", onpointerdown: dragToScroll }, drawing);
  const zoomTo = (zoom) => (drawing.style.zoom = Math.min(2, Math.max(0.2, zoom))), zoom = () => Number(drawing.style.zoom || 1);
  const fit = (least) => {
    zoomTo(1);
    zoomTo(Math.max(least, Math.min(1, area.clientWidth / (drawing.offsetWidth + 12))));
  };
  queueMicrotask(() => fit(0.8));
  const isSimplified = form !== program.forms[0];
  const name = team.members.length > 1 ? `Tree ${team.members.indexOf(member) + 1}` : "The tree";
  return [
    html("div", { class: "bar" },
      heading(program === member.own ? name : `${name}, another program`,
        html("span", { class: "quiet" }, ` ${counted(tree.row.size, "node")}`)),
      program.forms.length > 1 &&
        button("simplified", () => go({ simplified: isSimplified ? null : 1 }), { "aria-pressed": isSimplified }, "Simplified"),
      html("span", { class: "spacer" }),
      folds.some((fold) => fold.ariaExpanded === "false") && [
        button("unfold", () => folds.forEach((fold) => fold.unfold(true)), {}, "Unfold all"),
        button("refold", () => folds.forEach((fold) => fold.reset()), {}, "Fold"),
      ],
      html("span", { class: "zooming" },
        button("fit", () => fit(0), {}, "Fit"),
        button("zoom out", () => zoomTo(zoom() / 1.25), { "aria-label": "Zoom out" }, "−"),
        button("zoom in", () => zoomTo(zoom() * 1.25), { "aria-label": "Zoom in" }, "+"))),
    quiet("Each node works on the nodes that branch from it. Click one to see what it gives."),
    area,
    team.measure && impactLegend(team),
  ];
}
