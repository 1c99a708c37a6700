// What is open lives in the URL alone, so Back, Forward, a reload and a copied link all show the same.

// Each part of the view, with the parts that a change to it clears.
const CLEARS = {
  model: ["stage", "nodes", "tree", "size", "node", "frame", "at"],
  stage: ["nodes", "tree", "size", "node"],
  nodes: ["at"],
  tree: ["size", "node"],
  size: ["node", "at"],
  simplified: ["node"],
  node: [],
  frame: ["at"],
  at: [],
};

/** Small moves, such as the slider's, replace the last step of the history. */
function go(changes, { replace = false } = {}) {
  const parts = new URLSearchParams(location.hash.slice(1));
  for (const name of Object.keys(changes).flatMap((changed) => [changed, ...CLEARS[changed]])) parts.delete(name);
  for (const [name, value] of Object.entries(changes)) if (value !== null) parts.set(name, value);
  const hash = String(parts).replaceAll("%2F", "/").replaceAll("%2C", ",");
  if (hash !== location.hash.slice(1)) history[replace ? "replaceState" : "pushState"](null, "", `#${hash}`);
  render();
}

/** Whatever the URL names that the page does not have is passed over. */
function currentView() {
  const parts = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const model = DATA.models.find((each) => each.job === parts.model) ?? DATA.models[0];
  const stage = model.stages.find((each) => each.team && each.title === parts.stage);
  const box = parts.at?.split(",").map(Number);
  const view = {
    model,
    stage,
    frame: model.frames[parts.frame - 1] ? parts.frame - 1 : firstFrame(model, stage?.team),
    box: box?.length === 4 && box.every(Number.isFinite) ? box : null,
  };
  if (stage) return { ...view, ...teamView(stage.team, parts) };
  if (parts.stage === "filters" && model.filters.length) return { ...view, showsFilters: true };
  const rank = Math.max(0, model.front.findIndex((each) => each.size === Number(parts.nodes)));
  return { ...view, rank, evaluation: model.evaluation, result: model.evaluation?.results[rank] };
}

/** The one that is fullest of objects, or else the first with heat maps. */
const firstFrame = (model, team) => model.evaluation?.fullest ?? Number(Object.keys(team?.grids ?? {})[0] ?? 0);

function teamView(team, parts) {
  const member = team.members[parts.tree - 1] ?? firstMember(team);
  const program = member.front.find((each) => each.forms && sizeOf(team, each) === Number(parts.size)) ?? member.own;
  const form = program.forms[parts.simplified ? program.forms.length - 1 : 0], tree = treeOf(team, form);
  const showsScore = parts.node === "team" && program.score;
  const node = showsScore ? null : descendants(tree).find((each) => each.position === Number(parts.node)) ?? tree;
  return { team, member, program, form, tree, node, evaluation: team.evaluation, result: team.evaluation?.results[program.result] };
}

/** The tree that matters most, of those with the most to show. */
function firstMember(team) {
  const interest = ({ own, front }) => (sizeOf(team, own) > 1) + (sizeOf(team, own) > 6) + (front.length > 1);
  const rank = (member) => interest(member) + Math.tanh(member.own.forms[0].impacts[0] ?? 0) / 2;
  return team.members.reduce((best, each) => (rank(each) > rank(best) ? each : best));
}

/** Build a panel again only if one of `dependencies` has changed, so that it keeps its scrolling and folding. */
function showPanel(id, dependencies, contents) {
  const panel = byId(id);
  if (panel.dependencies?.length === dependencies.length && panel.dependencies.every((each, k) => each === dependencies[k])) return;
  panel.dependencies = dependencies;
  fill(panel, contents());
}

/** If the focused element is gone afterwards, the one with its key takes the focus, or else the open view's tab. */
function keepingFocus(change) {
  const focused = document.activeElement, { key, then } = focused.dataset;
  change();
  if (focused.isConnected) return;
  const find = (wanted) => [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === wanted);
  (find(key) ?? find(then) ?? document.querySelector("#views [aria-current=true]")).focus({ preventScroll: true });
}
