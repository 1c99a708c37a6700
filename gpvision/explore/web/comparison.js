// A model's scores, another's beside them, and the commands that save either.

const MEASURES = {
  "F-measure": "precision and recall in one figure; 1 is perfect",
  precision: "the share of the found pixels that are right",
  recall: "the share of the objects' pixels that are found",
  accuracy: "the share of the answers that are right",
  "R²": "the share of the variance that is explained; 1 is perfect",
  "mean error": "in the units of the answer",
};
const CLOSE_ENOUGH = 0.01;
const FLATTERY = "It may have been trained on some of them, which would flatter it.";
const OWN_DATA = "To see it at work on your own data, run gpvision explore with --on INPUT.";

// A count comes as text.
function scoreText(name, value) {
  if (typeof value === "string") return value;
  return name === "mean error" || value === null || value < -9 ? number(value, 4) : value.toFixed(4).replace("-", "−");
}

const basisOf = ({ model, evaluation }) => `${evaluation.basis} of ${model.origin}`;
const mainScore = ({ scores }) => Object.entries(scores)[0];

function scoresView(model, evaluation, result) {
  if (!evaluation) return quiet(OWN_DATA);
  const basis = basisOf({ model, evaluation });
  if (!evaluation.labelled && result === evaluation.results[0]) return quiet(`Shown on ${basis}. Without labels there is no error to report.`);
  const score = ([name, value]) => html("div", {}, html("dd", {}, scoreText(name, value)), html("dt", {}, name, quiet(MEASURES[name])));
  return [
    html("dl", { class: "scores" }, Object.entries(result.scores).map(score)),
    quiet(evaluation.labelled
      ? `From the model's own answers on ${basis}. ${model.onExample ? OWN_DATA : FLATTERY}`
      : `On ${basis}. There are no labels, so the saved model's answers stand in for the truth.`),
  ];
}

/** `sizes` has rows of a name, the saved size and the other one. */
function comparisonTable(name, sizes, evaluation, result) {
  const scores = Object.entries(result?.scores ?? {}).map(([measure, value]) =>
    [measure, scoreText(measure, evaluation.results[0].scores[measure]), html("b", {}, scoreText(measure, value))]);
  const rows = sizes.map(([what, saved, other]) => [what, saved.toLocaleString("en"), html("b", {}, other.toLocaleString("en"))]);
  return [table(["", "saved", name], [...rows, ...scores]), quiet(evaluation?.caveat)];
}

/** While the saved model is open. Each point has a `size`, a `result` and `open`; the smallest comes first. */
function comparisonHint(noun, evaluation, points, saved) {
  const hint = quiet(`Click a ${noun} to compare it with the saved one, and to get the command that saves it.`);
  if (!evaluation) return hint;
  const [measure, own] = mainScore(evaluation.results[0]);
  const near = points.find(({ size, result }) => size < saved && mainScore(result)[1] >= own - CLOSE_ENOUGH);
  return [hint, near && [
    paragraph(`The ${noun} of ${counted(near.size, "node")} is the smallest that keeps the ${measure} within ${CLOSE_ENOUGH} here: `,
      `${scoreText(measure, mainScore(near.result)[1])}, against ${scoreText(measure, own)} with ${counted(saved, "node")}.`),
    quiet(evaluation.caveat),
    button("suggested", near.open, { "data-then": `point ${near.size}` }, "Try it"),
  ]];
}

const shellWord = (text) => (/^[\w/.@=+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** It names the model by its whole path, and writes a file of a new name into the folder where it is run. */
function exportCommand({ program = "", nodes }, target, suffix) {
  const parts = [DATA.source?.stem ?? "model", program, nodes && `${nodes}-nodes`, !program && !nodes && target === "gpv" && "simplified"];
  const out = `${parts.filter(Boolean).join("-").replace(/[^\w-]+/g, "-").replace(/^-+/, "")}.${suffix}`;
  const words = DATA.source
    ? [`gpvision export ${DATA.source.argument}`, program && `--program ${shellWord(program)}`, nodes && `--max-nodes ${nodes}`,
      `--to ${target} --out ${out} --no-clobber`]
    : [`gpvision.export(model, "${out}",`, program && `program=${JSON.stringify(program)},`, nodes && `max_nodes=${nodes},`,
      `to="${target}", no_clobber=True)`];
  return copyable(words.filter(Boolean).join(" "), target);
}

function copyable(text, key) {
  const copy = async ({ target }) => {
    await navigator.clipboard.writeText(text);
    fill(target, "Copied");
  };
  return html("div", { class: "command" }, html("pre", {}, text), button(`copy ${key}`, copy, {}, "Copy"));
}

const codeExports = (choice) =>
  [subheading("As Python"), exportCommand(choice, "python", "py"), subheading("As C"), exportCommand(choice, "c", "c")];
