// One team: what it decides, its trees, and the other programs that evolution found for each.

function teamPanel(view) {
  const { model, stage, team, program, member } = view, count = team.members.length;
  const sum = team.oneTree ? "Its score is the output of one tree" : `Its score is a weighted sum of ${counted(count, "tree")}`;
  const size = team.size - sizeOf(team, member.own) + sizeOf(team, program);
  const scores = program.bias.length > 1 ? `Each class has a weighted sum of ${counted(count, "tree")}` : sum;
  const [measure, value] = view.result ? mainScore(view.result) : [];
  return [
    heading(capitalised(stage.title)),
    paragraph(stage.text, ` ${scores}, with ${counted(size, "node")}. `,
      program.bias.length > 1 && "The highest sum wins. ", outcomesText(team)),
    view.evaluation
      ? view.evaluation.labelled && quiet(`${whoseAnswers(view)}: ${measure} ${scoreText(measure, value)} on ${basisOf(view)}.`)
      : scoresView(model),
  ];
}

function outcomesPanel({ team, program }) {
  if (!program.outcomes) return [];
  const headings = team.outcomes.map((outcome, zone) => [outcome, quiet(zoneText(team.thresholds, zone))]);
  const shares = (counts, k) => [
    `${team.evaluation.labelled ? "truly" : "answered"} ${team.classes[k]}`,
    ...counts.map((count) => (total(counts) ? percent(count / total(counts)) : "no case")),
  ];
  return [
    heading(`What becomes of a ${team.case}`),
    table(["", ...headings], program.outcomes.map(shares)),
    quiet(`By its own score, in a sample of ${counted(total(program.outcomes.flat()), team.case)} that reach this team.`),
  ];
}

function membersPanel({ team, member, program }) {
  if (team.members.length < 2) return [];
  const chip = (each, index) => {
    const impact = each.own.forms[0].impacts[0] ?? null;
    const attributes = { "aria-pressed": each === member, style: shade(team, impact), title: counted(sizeOf(team, each.own), "node") };
    return button(`tree ${index}`, () => go({ tree: index + 1 }), attributes,
      `tree ${index + 1}`, html("small", {}, impactText(team, impact)));
  };
  const follow = (view, element) => (element.ariaPressed = !view.node);
  const score = program.score && button("score", () => go({ node: "team" }, { replace: true }), { follow }, "Σ the team's score");
  return scrolledTo("[aria-pressed=true]:not(.follows)", html("nav", { "aria-label": "The team's trees" }, score, team.members.map(chip)));
}

/** By plane or column: how many of the nodes read it, their greatest impact, and their rectangles. */
function readingsOf(nodes) {
  const bySource = Map.groupBy(nodes.filter(({ row }) => row.reads), ({ row }) => row.reads[0][0]);
  const reading = ([source, readers]) =>
    ({ source, count: readers.length, impact: greatest(readers.map((each) => each.impact)), reads: readers.flatMap(({ row }) => row.reads) });
  return [...bySource].map(reading).sort((a, b) => b.impact - a.impact || b.count - a.count);
}

function cutoutMaps(team, ownNodes, nodesBelow) {
  const [own, below] = [ownNodes, nodesBelow].map(readingsOf);
  const readsOf = (readings, source) => readings.find((each) => each.source === source)?.reads ?? [];
  const map = (source) => html("figure", {},
    cutoutMap(team.cutout, team.typical[source], readsOf(own, source), readsOf(below, source)),
    html("figcaption", {}, team.sources[source][0]));
  return html("div", { class: "cutouts" }, [...new Set([...own, ...below].map(({ source }) => source))].map(map));
}

function readsView(team, node) {
  const [, ...below] = descendants(node), isReader = "reads" in node.row, readers = below.filter(({ row }) => row.reads);
  if (!team.cutout || !(isReader || readers.length)) return [];
  const own = node.children.length ? "this node's region, which varies from case to case" : "what this node reads";
  const others = isReader ? "read to work out its corners" : "read by the nodes that branch from it";
  const names = [isReader && [own, "#56e9b4"], readers.length > 0 && [others, "#ff8fd0"]];
  const backdrop = team.groups && quiet(`Drawn over the mean ${team.case} of “${team.groups.at(-1)}”.`);
  return [subheading(`Where in the ${team.case} it looks`), cutoutMaps(team, [node], below), legend(names.filter(Boolean)), backdrop];
}

function outputViews({ model, team }, distribution, thresholds) {
  if (!distribution.bins) return [];
  const coloured = Object.keys(team.grids).length > 0;
  return [
    coloured && [heatMap(distribution.range), slider(model, "heat slider")],
    subheading(`How often it gives each value, by the ${team.evaluation.labelled ? "truth" : "model's answer"}`),
    histograms(distribution, team.groups, { thresholds, coloured }),
  ];
}

function inspectorPanel(view) {
  const { team, program, node } = view;
  if (!node) {
    const hint = quiet(outcomesText(team), team.thresholds.length > 0 && " A dashed line is a threshold.");
    return [heading("The team's score"), hint, outputViews(view, program.score, team.thresholds)];
  }
  const { row } = node, kind = { constant: "A constant.", operator: `The result of ${counted(row.size, "node")}.` }[row.kind];
  const impact = team.measure && row.kind !== "constant" && ` Impact ${impactText(team, node.impact)}.`;
  return [
    heading(row.kind === "operator" ? `The node “${node.label}”` : capitalised(node.label)),
    quiet(kind, team.terms[row.term]?.[1], impact), outputViews(view, row, []), readsView(team, node),
  ];
}

function treePoints({ team, member, program, evaluation }) {
  return member.front.map((each) => {
    const own = each.forms ? each : member.own, size = sizeOf(team, own), open = () => go({ size: each.forms ? size : null });
    return { size, result: evaluation?.results[own.result], value: each.loss, saved: !each.forms, selected: own === program, open };
  });
}

function treeFrontPanel(view) {
  const title = heading("Other programs for this tree");
  if (!view.member.front.some((each) => each.forms)) return [title, quiet("The model keeps none for this tree.")];
  const hint = "Its Pareto front: the best program that evolution found of each size. Any of them can take the tree's place.";
  return [title, quiet(hint), frontChart(treePoints(view), "training loss", axis, wideAxis)];
}

function treeComparisonPanel(view) {
  const { model, team, member, program, evaluation, result } = view;
  if (!member.front.some((each) => each.forms)) return [];
  const [saved, other] = [member.own, program].map((each) => sizeOf(team, each));
  if (program === member.own) return [heading("Compare and save"), comparisonHint("program", evaluation, treePoints(view), saved)];
  const sizes = [["nodes in the tree", saved, other]];
  if (model.size > saved) sizes.push(["nodes in the model", model.size, model.size - saved + other]);
  return [
    heading("Compare and save"),
    evaluation && quiet(`${whoseAnswers({ ...view, result: evaluation.results[0] })}, on ${evaluation.basis}`,
      !evaluation.labelled && ", against the saved model's", "."),
    comparisonTable("this program", sizes, evaluation, result),
    subheading("Save a new model with this program"), exportCommand({ program: program.id }, "gpv", "gpv"),
    button("saved tree", () => go({ size: null }), { "data-then": "saved point" }, "Back to the saved tree"),
  ];
}

function formulaText(team, text) {
  const term = (index) => html("span", { class: "term", title: team.terms[index][1] }, team.terms[index][0]);
  return text.split(/[\ue000\ue001]/).map((part, k) => (k % 2 ? term(part) : part));
}

const equationsView = (equations) => html("div", { class: "equations" },
  equations.map(([left, right]) => [html("span", {}, left && `${left} =`), html("span", {}, right)]));

function sumEquations(view) {
  const { team, member, program } = view, signed = (weight) => `${weight < 0 ? "−" : "+"} ${number(Math.abs(weight), 4)} × `;
  const vote = (score) => ({ weights, limits: [low, high] }, k) => {
    const tree = team.members[k] === member ? html("b", {}, `tree ${k + 1}`) : `tree ${k + 1}`;
    const limits = `${low === null ? "−∞" : number(low, 4)}, ${high === null ? "∞" : number(high, 4)}`;
    const clipped = low === null && high === null ? tree : ["clip(", tree, `, ${limits})`];
    return ["", [signed(weights[score]), clipped]];
  };
  const name = (score) => (program.bias.length > 1 ? `class ${team.classes?.[score] ?? score + 1}` : "score");
  return program.bias.flatMap((bias, score) => [[name(score), number(bias, 4)], ...programsOf(view).map(vote(score))]);
}

function formulasPanel(view) {
  const { team, member, program } = view, name = `tree ${team.members.indexOf(member) + 1}`;
  const block = ({ root, formula }, k) => [
    subheading(`${k ? "Simplified" : "As evolved"}, ${counted(team.nodes[root].size, "node")}`),
    equationsView(formula.map(([left, right], line) => [line ? left : name, formulaText(team, right)])),
  ];
  const hasRegions = descendants(view.tree).some(({ row }) => row.kind === "region");
  return [
    heading("Formula"), program.forms.map(block), hasRegions && quiet("The four numbers after a region are its corners: x, y, x, y."),
    !team.oneTree && [
      subheading("The team's sum"), quiet("clip(value, low, high) keeps a value between the two."),
      scrolledTo("b", html("div", { id: "sum", class: "scrolls", tabindex: 0 }, equationsView(sumEquations(view)))),
    ],
  ];
}

function inputsPanel(view) {
  const { team } = view, nodes = programsOf(view).flatMap((each) => descendants(treeOf(team, each.forms[0]))), readings = readingsOf(nodes);
  const most = greatest(readings.map(({ impact }) => impact));
  const entry = ({ source, count, impact }) => [
    [html("span", { class: "term" }, team.sources[source][0]), quiet(team.sources[source][1])], `${count}×`,
    ...(team.measure ? [[impactText(team, impact), html("div", { class: "meter", style: `width:${most && (100 * impact) / most}%` })]] : []),
  ];
  return [
    heading(`What the ${team.oneTree ? "tree" : "team"} reads`),
    quiet(team.inputCount > 1 && `${readings.length} of the ${team.inputCount} inputs that it was offered.`),
    html("div", { class: "scrolls", tabindex: 0 },
      table(["input", "read", ...(team.measure ? ["greatest impact"] : [])], readings.map(entry)), team.cutout && cutoutMaps(team, nodes, [])),
  ];
}

function historyPanel({ member: { history } }) {
  return history && [heading("How this tree evolved"), html("div", { class: "columns" },
    historyChart("Training loss", history, { best: "best_loss", median: "median_loss" }, wideAxis),
    historyChart("Nodes", history, { best: "best_size", mean: "mean_size" }),
    historyChart("Diversity", history, { "distinct trees": "distinct" }))];
}

function treeExportPanel({ member, program }) {
  return [
    heading("Export"),
    subheading("This tree as LaTeX; sympy and dot work alike"), exportCommand({ program: program.id }, "latex", "tex"),
    subheading("Its text, to edit and pass to Program.parse"), copyable(program.text, "text"),
    program !== member.own &&
      [subheading("The model with this program, as C; python works alike"), exportCommand({ program: program.id }, "c", "c")],
  ];
}
