// The whole model: its error, its stages, and its front of smaller models.

const teamsOf = (model) => model.stages.filter((stage) => stage.team).map((stage) => stage.team);
const filterSize = (model) => total(model.filters.map((filter) => filter.size));
const modelSize = (model, rank) => (rank ? model.front[rank].size + filterSize(model) : model.size);

function summaryPanel({ model, rank, evaluation, result }) {
  const teams = teamsOf(model), trees = total(teams.map((team) => team.members.length));
  const parts = [
    model.filters.length > 0 && counted(model.filters.length, "filter program"),
    trees > 0 && counted(trees, "tree") + (teams.length > 1 ? ` in ${teams.length} teams` : ""),
  ];
  return [
    heading(rank ? "A smaller model" : "The whole model"),
    paragraph(`Task ${model.task}, method ${model.method}. `,
      rank ? `It has ${modelSize(model, rank)} of the saved model's ${counted(model.size, "node")}.`
        : `Evolution made ${listed(parts.filter(Boolean))}, with ${counted(model.size, "node")} in all.`),
    quiet("A tree is a small formula, and a node is one of its operations, inputs or numbers.",
      trees > 1 && " A team adds up its trees into one score."),
    scoresView(model, evaluation, result),
  ];
}

/** Such as "Below −2: static. Above −2: passed on." */
function outcomesText({ thresholds, outcomes }) {
  return thresholds.length > 0 && `A score ${outcomes.map((outcome, k) => `${zoneText(thresholds, k)}: ${outcome}`).join("; ")}.`;
}

function zoneText(thresholds, zone) {
  const [low, high] = [zone - 1, zone].map((k) => k in thresholds && number(thresholds[k]));
  return low && high ? `from ${low} to ${high}` : low ? `above ${low}` : `up to ${high}`;
}

/** Each stage is a row, with an arrow to it from each stage that it reads. */
function stagesPanel({ model, rank }) {
  const { stages } = model, teams = teamsOf(model), placeOf = (title) => stages.findIndex((stage) => stage.title === title);
  const reach = (source) => stages.findLastIndex(({ reads }) => reads.includes(stages[source].title)) - source;
  const reaches = [...new Set(stages.map((_, source) => reach(source)))].filter((each) => each > 0).sort((a, b) => a - b);
  const arrow = (target) => (source) => html("div", {
    class: "arrow",
    style: `grid-row:${source + 1}/${target + 1};color:${colourOf(source)};width:${14 + 7 * reaches.indexOf(reach(source))}px`,
  });
  const stageRow = ({ title, text, reads, team }, place) => {
    const opens = team ? title : place === 0 && model.filters.length > 0 && "filters";
    const size = team && model.front[rank].sizes[teams.indexOf(team)];
    const alone = !rank && team?.evaluation?.teamAlone && team.evaluation.labelled && mainScore(team.evaluation.results[0]);
    const facts = [
      team && !rank && counted(team.members.length, "tree"),
      team && counted(size, "node"),
      opens === "filters" && `${counted(model.filters.length, "program")} · ${counted(filterSize(model), "node")}`,
      alone && `${alone[0]} so far ${scoreText(...alone)}`,
    ];
    const name = opens ? button(`stage ${opens}`, () => openStage(opens), {}, capitalised(title), " ›") : html("b", {}, title);
    return html("div", { class: "stage", style: `grid-row:${place + 1};border-color:${colourOf(place)}` },
      html("div", { class: "bar" }, name, html("span", { class: "quiet" }, facts.filter(Boolean).join(" · "))),
      paragraph(text, " ", team && outcomesText(team), reads.length > 0 && html("span", { class: "unseen" }, ` It reads ${listed(reads)}.`)));
  };
  return [
    heading("How it works"),
    quiet(stages.length > 1 && "An arrow leads to each stage that uses another's result. ", "Open a stage to see what was evolved."),
    html("div", { class: "flow" }, stages.map(stageRow), stages.map(({ reads }, target) => reads.map(placeOf).map(arrow(target)))),
  ];
}

function modelPoints({ model, rank, evaluation }) {
  const point = ({ size, addedLoss }, k) => ({
    size: modelSize(model, k),
    result: evaluation?.results[k],
    value: evaluation ? mainScore(evaluation.results[k])[1] : addedLoss,
    saved: k === 0,
    selected: k === rank,
    open: () => go({ nodes: k ? size : null }),
  });
  return model.front.map(point).reverse();
}

function modelFrontPanel(view) {
  const { model, evaluation } = view;
  if (model.front.length < 2) return [];
  const against = evaluation?.labelled ? "" : " against the saved model";
  const measure = evaluation ? mainScore(evaluation.results[0])[0] + against : "added training loss";
  const hint = "Training kept the best model that it found of each size.";
  return [heading("Smaller models"), quiet(hint), frontChart(modelPoints(view), measure, wideAxis, axis)];
}

function modelComparisonPanel(view) {
  const { model, rank, evaluation, result } = view;
  if (model.front.length < 2) return [];
  return [heading("Compare and save"), !rank ? comparisonHint("model", evaluation, modelPoints(view), model.size) : [
    comparisonTable("this one", [["nodes", model.size, modelSize(model, rank)]], evaluation, result),
    subheading("Save it as a new model"), exportCommand({ program: model.job, nodes: model.front[rank].size }, "gpv", "gpv"),
    button("saved model", () => go({ nodes: null }), { "data-then": "saved point" }, "Back to the saved model"),
  ]];
}

function modelExportPanel({ model, rank }) {
  const hint = model.front.length < 2 && "It holds no smaller versions of itself. For one, train again with --max-nodes.";
  const choice = { program: model.job, nodes: rank && model.front[rank].size };
  return [heading(rank ? "Export this smaller model" : "Export the model"), quiet(hint), codeExports(choice)];
}
