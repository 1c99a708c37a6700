// Each function gives one panel's contents.

const heading = (text) => html("h2", {}, text);

function errorText(team, error) {
  if (team.measure === "unexplained variance") return `${number(100 * error)}% of the variance unexplained`;
  return `${number(100 * error)}% ${team.labelled ? "wrong" : "of the answers changed"}`;
}

/** By plane or column: the nodes that read it, their greatest impact, and their rectangles. */
function usageOf(team, nodes) {
  const usage = new Map();
  for (const node of nodes) {
    const reads = team.probes[node.probe].reads;
    if (!reads.length) continue;
    const plane = reads[0][0], entry = usage.get(plane) ?? { plane, count: 0, impact: 0, reads: [] };
    entry.reads.push(...reads);
    usage.set(plane, { ...entry, count: entry.count + 1, impact: Math.max(entry.impact, node.impact ?? 0) });
  }
  return [...usage.values()].sort((a, b) => b.impact - a.impact || b.count - a.count);
}

function cutoutMaps(team, usage) {
  const map = ({ plane, reads }) => html("figure", {},
    cutoutMap(team.cutout, team.typical?.[plane], reads), html("figcaption", {}, team.inputs[plane]));
  return html("div", { class: `gallery ${usage.length === 1 ? "single" : ""}` }, usage.map(map));
}

function probeViews(team, probe) {
  if (!team.cases) return [quiet("Run gpvision explore with --on INPUT to see each node's impact and output.")];
  return [
    "heat" in probe && [html("h3", {}, "Output over a frame"), heatMap(team.backdrop, probe.heat)],
    [html("h3", {}, team.labelled ? "Output by the truth" : "Output by the model's answer"), histograms(probe, team.groups)],
  ];
}

function nodePanel(team, node) {
  const probe = team.probes[node.probe], usage = usageOf(team, descendants(node));
  const facts = team.cases ? `, mean ${number(probe.mean)}. As a constant, it adds ${number(node.impact)} to the ${team.measure}.` : "";
  return [
    heading(node.label),
    quiet(counted(node.size, "node"), facts),
    ...probeViews(team, probe),
    usage.length > 0 && [
      html("h3", {}, "Reads"),
      team.cutout ? cutoutMaps(team, usage) : html("p", {}, usage.map(({ plane }) => team.inputs[plane]).join(", ")),
    ],
  ];
}

function scorePanel(team) {
  return [heading("The team's score"), quiet("The weighted sum of its trees' clipped outputs."), ...probeViews(team, team.score)];
}

function frontPanel(team, member, opened, open) {
  if (!member.front.length) return [];
  const hint = "The least training loss at each size. Click a point to open that program.";
  return [heading("Pareto front"), quiet(hint), frontChart(member.front, opened, open)];
}

function historyPanel({ history }) {
  if (!history) return [];
  return [heading("Evolution"), html("div", { class: "columns" },
    historyChart("Loss", history, { best: "best_loss", median: "median_loss" }, lossAxis),
    historyChart("Size", history, { best: "best_size", mean: "mean_size" }),
    historyChart("Diversity", history, { "distinct trees": "distinct" }))];
}

function framesPanel({ frames, backdrop }) {
  if (!frames.length) return [];
  const image = html("img", { alt: "The model's answer on a frame" }), caption = quiet();
  const turnTo = (index) => {
    const [name, picture, key] = frames[index];
    image.src = DATA.pictures[picture];
    fill(caption, name, key && ` (${key})`);
  };
  const slider = { type: "range", min: 0, max: frames.length - 1, value: backdrop?.frame ?? 0, "aria-label": "Frame" };
  turnTo(slider.value);
  return [heading("The model on frames"), image, html("input", { ...slider, oninput: (event) => turnTo(event.target.value) }), caption];
}

function usagePanel(team, nodes, whose) {
  const usage = usageOf(team, nodes), most = greatest(usage.map((entry) => entry.impact));
  const row = ({ plane, count, impact }) => html("tr", {},
    html("td", {}, team.inputs[plane]), html("td", {}, `${count}×`),
    most > 0 && html("td", { class: "meter", title: number(impact) }, html("div", { style: `width:${(100 * impact) / most}%` })));
  return [
    heading(`What ${whose} reads`),
    quiet(team.inputs.length > 1 && `${usage.length} of ${team.inputs.length} inputs. `, most > 0 && "A bar is one reading's greatest impact."),
    html("div", { class: "scrolls" }, html("table", {}, usage.map(row)), team.cutout && cutoutMaps(team, usage)),
  ];
}

function worstPanel({ worst, labelled }) {
  if (!labelled) return [];
  const title = heading("The worst mistakes");
  if (!worst.length) return [title, quiet("It gets none of these cases wrong.")];
  const figure = ({ picture, truth, answer }) => html("figure", {},
    html("img", { src: DATA.pictures[picture], alt: "" }), html("figcaption", {}, html("b", {}, truth), ` as ${answer}`));
  if ("picture" in worst[0]) return [title, quiet("The truth, and the answer with its score."), html("div", { class: "gallery" }, worst.map(figure))];
  const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return [title, html("div", { class: "scrolls" }, html("table", {},
    row("th", ["truth", "answer", ...worst[0].values.map(([name]) => name)]),
    worst.map(({ truth, answer, values }) => row("td", [truth, answer, ...values.map(([, value]) => value)]))))];
}

function formulasPanel(team, program) {
  const block = (title, equations) => html("div", {}, html("h3", {}, title), html("div", { class: "equations scrolls" },
    equations.map(([left, right]) => [html("span", {}, left && `${left} =`), html("span", {}, right)])));
  const [before, after] = program.sizes.map((size) => counted(size, "node"));
  return [heading("Formula"), html("div", { class: "columns" },
    block(`As evolved, ${before}`, program.formulas[0]),
    block(`Simplified, ${after}`, program.formulas[1]),
    team.sums.length > 0 && block("The team's sum of its trees", team.sums))];
}

function exportCommand(id, options) {
  const quoted = /^[\w/.@=+-]+$/.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`;
  return html("pre", {}, `${DATA.command} ${id && `--program ${quoted} `}${options}`);
}

function takePanel(model, program, isOwn) {
  const whole = isOwn ? model.job : program.id;
  return [
    heading("Take it away"),
    html("h3", {}, isOwn ? "The model, simplified, or as code" : "A model with this program in its place, or that as code"),
    exportCommand(whole, "--to gpv --out chosen.gpv"), exportCommand(whole, "--to python --out chosen.py"), exportCommand(whole, "--to c --out chosen.c"),
    html("h3", {}, "This tree as a formula; also --to sympy and --to dot"), exportCommand(program.id, "--to latex --out tree.tex"),
    html("h3", {}, "Its text, to edit and pass to Program.parse"), html("pre", {}, program.text),
  ];
}
