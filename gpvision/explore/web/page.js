// Which panels each view has.

function viewTabs({ model, stage, showsFilters }) {
  const open = showsFilters ? "filters" : stage?.title ?? null;
  const tab = (name, text) => button(`stage ${name}`, () => openStage(name), { "aria-current": name === open }, text);
  const teams = model.stages.filter((each) => each.team);
  return [
    tab(null, "Whole model"),
    model.filters.length > 0 && tab("filters", "Filters"),
    teams.map(({ title }) => tab(title, teams.length > 1 ? capitalised(title) : "Its trees")),
  ];
}

function openStage(name) {
  go({ stage: name });
  scrollTo(0, 0);
}

/** By a panel's id, what it depends on and what builds it. */
function panelsOf(view) {
  const { model, stage, team, member, program, form, node, rank, result } = view;
  if (view.showsFilters) return { filters: [[model], filtersPanel] };
  const shared = { frames: [[model, stage, result], framesPanel], mistakes: [[result], mistakesPanel] };
  if (!team) {
    return {
      summary: [[model, rank], summaryPanel],
      stages: [[model, rank], stagesPanel],
      front: [[model, rank], modelFrontPanel],
      comparison: [[model, rank], modelComparisonPanel],
      export: [[model, rank], modelExportPanel],
      ...shared,
    };
  }
  return {
    summary: [[program], teamPanel],
    outcomes: [[program], outcomesPanel],
    members: [[member], membersPanel],
    tree: [[form], treePanel],
    inspector: [[program, node], inspectorPanel],
    front: [[program], treeFrontPanel],
    comparison: [[program], treeComparisonPanel],
    formulas: [[program], formulasPanel],
    inputs: [[program], inputsPanel],
    history: [[member], historyPanel],
    export: [[program], treeExportPanel],
    ...shared,
  };
}

function render() {
  const view = currentView(), panels = panelsOf(view);
  keepingFocus(() => {
    byId("model").value = view.model.job;
    byId("trees").hidden = !view.team;
    document.body.classList.toggle("overview", !view.team);
    showPanel("views", [view.model, view.stage, view.showsFilters], () => viewTabs(view));
    for (const { id } of document.querySelectorAll("section:not(#trees), #trees > *")) {
      const [dependencies, contents] = panels[id] ?? [[], () => []];
      showPanel(id, dependencies, () => contents(view));
    }
  });
  for (const element of document.querySelectorAll(".follows")) element.follow(view, element);
}

fill(byId("model"), DATA.models.map(({ job }) => html("option", { value: job }, job))).hidden = DATA.models.length < 2;
byId("model").onchange = (event) => go({ model: event.target.value });
addEventListener("popstate", render);
render();
