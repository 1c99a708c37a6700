// What is open: a model, one of its teams, one of that team's members, and the member or a program of its front.

const shown = { model: null, team: null, member: null, program: null };
const tree = new TreeView(byId("tree"), (node) =>
  fill(byId("inspector"), node ? nodePanel(shown.team, node) : scorePanel(shown.team)));

function offer(select, items, nameOf, choose) {
  fill(select, items.map((item, index) => html("option", { value: index }, nameOf(item))));
  select.hidden = items.length < 2;
  select.onchange = () => choose(items[select.value]);
  choose(items[0]);
}

function openModel(model) {
  shown.model = model;
  fill(byId("filters"), filtersPanel(model));
  document.body.classList.toggle("teamless", !model.teams.length);
  if (model.teams.length) return offer(byId("team"), model.teams, (team) => team.place, openTeam);
  const size = model.filters.reduce((sum, filter) => sum + filter.size, 0);
  fill(byId("summary"), `${model.task}, ${model.method} · ${counted(model.filters.length, "program")}, ${counted(size, "node")}`);
  fill(byId("take"), heading("Take it away"), exportCommand(model.job, "--to python --out chosen.py"), exportCommand(model.job, "--to c --out chosen.c"));
}

function openTeam(team) {
  const { model } = shown;
  shown.team = team;
  const whose = model.teams.length > 1 ? `this one of its ${model.teams.length} teams has ` : "";
  const error = team.labelled ? `${errorText(team, team.error)} on` : "shown without labels on";
  fill(byId("summary"), `${model.task}, ${model.method} · ${whose}${counted(team.members.length, "tree")}, ${counted(team.size, "node")}`,
    team.cases && ` · ${error} ${counted(team.cases, "case")} of ${model.origin}`);
  fill(byId("frames"), framesPanel(team));
  fill(byId("worst"), worstPanel(team));
  // A team may begin with trees that merely pass an input on.
  openMember(team.members.find((each) => each.own.sizes[0] > 1) ?? team.members[0]);
}

function openMember(member) {
  const { team } = shown, impactOf = (each) => unpack(each.own.trees[0]).impact, most = greatest(team.members.map(impactOf));
  const chip = (each, index) => html("button", {
    "aria-pressed": each === member,
    style: `background:${shade(impactOf(each), most)}`,
    title: counted(each.own.sizes[0], "node") + (each.weight === null ? "" : `, weight ${number(each.weight)}`),
    onclick: () => openMember(each),
  }, `tree ${index + 1}`);
  shown.member = member;
  byId("members").hidden = team.members.length < 2;
  fill(byId("members"), team.score && html("button", { onclick: () => tree.select(null) }, "Σ team"), team.members.map(chip));
  fill(byId("history"), historyPanel(member));
  openProgram(member.own);
}

function openProgram(program) {
  const { model, team, member } = shown, isOwn = program === member.own;
  const simplified = byId("simplified").checked ? program.trees.length - 1 : 0, root = unpack(program.trees[simplified]);
  shown.program = program;
  fill(byId("program"), program.id, html("span", { class: "quiet" }, ` ${counted(root.size, "node")}`,
    !isOwn && team.cases && `; in its place, ${errorText(team, program.error)}`));
  byId("back").hidden = isOwn;
  byId("simplify").hidden = program.trees.length < 2;
  fill(byId("shading"), team.cases && [html("span", { class: "swatch impact" }), `Impact: the ${team.measure} added when a node is replaced by a constant (log scale).`]);
  const wholeTeam = isOwn && team.members.length > 1;
  const roots = wholeTeam ? team.members.map((each) => unpack(each.own.trees[0])) : [root];
  fill(byId("usage"), usagePanel(team, roots.flatMap(descendants), wholeTeam ? "the team" : "this program"));
  fill(byId("front"), frontPanel(team, member, program, (chosen) => {
    openProgram(chosen);
    byId("stage").scrollIntoView({ block: "nearest", behavior: "smooth" });
  }));
  fill(byId("formulas"), formulasPanel(team, program));
  fill(byId("take"), takePanel(model, program, isOwn));
  // The inspector goes first, as its height sets the tree's.
  tree.onSelect(root);
  tree.show(root);
}

byId("back").onclick = () => openProgram(shown.member.own);
byId("simplified").onchange = () => openProgram(shown.program);
byId("unfold").onclick = () => tree.unfoldAll();
byId("refold").onclick = () => tree.foldToFit();
byId("fit").onclick = () => tree.fit();
byId("zoom-in").onclick = () => tree.zoom(1.3);
byId("zoom-out").onclick = () => tree.zoom(1 / 1.3);
offer(byId("model"), DATA.models, (model) => model.job, openModel);
