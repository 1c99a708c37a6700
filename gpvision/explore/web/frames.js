// The model's answers on frames, and its mistakes.

const [NOTHING, HIT, MISS, FALSE_ALARM, IGNORED] = [0, 1, 2, 3, 4];
const MARK_COLOURS = [null, [86, 180, 233, 190], [240, 228, 66, 230], [213, 94, 0, 230], [0, 0, 0, 170]];
const MOST_MISTAKES = 12, CANVAS_SIDE = 720;
const markColour = (mark) => `rgb(${MARK_COLOURS[mark].slice(0, 3)})`;

/** Without labels, another program is compared with the saved model. */
function markNames({ labelled, results, hasIgnored }, result) {
  if (labelled) return [null, "found", "missed", "false alarm", hasIgnored && "not labelled"];
  return result === results[0] ? [null, "found"] : [null, "found by both", "no longer found", "newly found"];
}

const bitsOf = memoised(async (asset) => {
  const deflated = new Blob([Uint8Array.from(atob(DATA.assets[asset]), (letter) => letter.charCodeAt(0))]);
  return new Uint8Array(await new Response(deflated.stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
});

/** One of HIT, MISS and so on for each pixel of the frame's mask. */
async function marksOf(evaluation, result, frame) {
  const assets = [evaluation.found, result.answers, evaluation.objects, evaluation.ignored];
  const [found, changed, objects, ignored] = await Promise.all(assets.map(bitsOf));
  const counts = evaluation.shapes.map(([height, width]) => height * width), marks = new Uint8Array(counts[frame]);
  const start = total(counts.slice(0, frame).map((count) => Math.ceil(count / 8)));
  for (let k = 0; k < marks.length; k++) {
    const byte = start + (k >> 3), bit = 128 >> (k & 7), isFound = (found[byte] ^ changed[byte]) & bit;
    if (ignored[byte] & bit) marks[k] = IGNORED;
    else if (objects[byte] & bit) marks[k] = isFound ? HIT : MISS;
    else if (isFound) marks[k] = FALSE_ALARM;
  }
  return marks;
}

/** Draws the part `box` of a frame, and returns a context in the frame's own pixels. */
function drawFrame(canvas, { size }, image, { grey = false, box: [x, y, width, height] = [0, 0, ...size], side = CANVAS_SIDE }) {
  const zoom = side / Math.max(width, height);
  Object.assign(canvas, { width: Math.round(width * zoom), height: Math.round(height * zoom) });
  const context = canvas.getContext("2d");
  context.setTransform(zoom, 0, 0, zoom, -x * zoom, -y * zoom);
  context.drawImage(image, 0, 0, ...size);
  context.globalCompositeOperation = "saturation";
  if (grey) context.fillRect(0, 0, ...size);
  return Object.assign(context, { globalCompositeOperation: "source-over", imageSmoothingEnabled: false, lineWidth: 3 / zoom });
}

function drawChosenBox(context, box) {
  if (!box) return;
  const [x, y, width, height] = box, line = context.lineWidth, margin = 4 * line;
  for (const [strokeStyle, lineWidth] of [["#000", 2.5 * line], ["#fff", line]]) {
    Object.assign(context, { strokeStyle, lineWidth, globalAlpha: 1 });
    context.strokeRect(x - margin, y - margin, width + 2 * margin, height + 2 * margin);
  }
}

/** A function that draws the answer on a frame, in those of the marks that are `shown`. */
async function answerOn({ model, evaluation, result }, frame, shown = [HIT, MISS, FALSE_ALARM, IGNORED]) {
  if (evaluation?.kind === "masks") {
    const marks = await marksOf(evaluation, result, frame), colours = MARK_COLOURS.map((colour, mark) => shown.includes(mark) && colour);
    const overlay = bitmap(evaluation.shapes[frame], (k) => colours[marks[k]]);
    return (context) => context.drawImage(overlay, 0, 0, ...model.frames[frame].size);
  }
  const boxes = evaluation?.kind === "boxes" ? result.answers[frame] : [];
  return (context) => boxes.forEach((own, kind) => {
    context.strokeStyle = markColour(HIT + kind);
    for (const box of own) context.strokeRect(...box);
  });
}

function slider({ frames }, key) {
  if (!frames.length) return [];
  const input = html("input", {
    type: "range", min: 1, max: frames.length, "aria-label": "Frame", "data-key": key,
    oninput: () => go({ frame: input.value }, { replace: true }),
    follow: ({ frame }) => Object.assign(input, { value: frame + 1, ariaValueText: frames[frame].caption }),
  });
  const caption = html("span", { class: "quiet", follow: ({ frame }, element) => fill(element, frames[frame].caption) });
  return html("div", { class: "slider" }, frames.length > 1 && input, caption);
}

function whoseAnswers({ team, evaluation, result }) {
  const isSaved = result === evaluation.results[0];
  if (!team) return isSaved ? "The model's answers" : "The smaller model's answers";
  const judged = evaluation.kind === "cases" ? "This team's answers" : "The whole model's answers";
  const whose = evaluation.teamAlone ? "This stage's answers, as if it were the last" : judged;
  return isSaved ? whose : `${whose}, with the open program in its tree's place`;
}

function framesPanel(view) {
  const { model, evaluation, result } = view, kind = evaluation?.kind ?? "cases";
  if (!model.frames.length || (kind === "cases" && !("marked" in model.frames[0]))) return [];
  const canvas = followingCanvas("The answer on this frame", async (now) => {
    const frame = model.frames[now.frame];
    const [image, draw] = await Promise.all([imageOf(kind === "cases" ? frame.marked : frame.picture), answerOn(view, now.frame)]);
    return (target) => {
      const context = drawFrame(target, frame, image, { grey: kind === "masks" });
      draw(context);
      drawChosenBox(context, now.box);
    };
  });
  const names = kind === "masks" || kind === "boxes" ? markNames(evaluation, result) : [];
  const caption = ({ frame }, element) => fill(element, kind === "classes" ? classAnswer(result.answers[frame]) : model.frames[frame].legend);
  return [
    heading("At work"), quiet(kind === "cases" ? "The saved model's answers" : whoseAnswers(view), "."),
    canvas, slider(model, "frame slider"), html("p", { follow: caption }),
    legend(names.flatMap((name, mark) => (name ? [[name, markColour(mark)]] : []))),
  ];
}

const classAnswer = ([answer, truth]) =>
  truth === null || truth === answer ? ["Answered ", html("b", {}, answer)] : [html("b", {}, truth), " taken for ", html("b", {}, answer)];

/** The connected areas of missed pixels, and of false ones. They are cleared from `marks` on the way. */
function wrongAreas(marks, width) {
  const areas = [];
  marks.forEach((mark, first) => {
    if (mark !== MISS && mark !== FALSE_ALARM) return;
    const area = { mark, count: 0, left: width, right: 0, top: Math.floor(first / width), bottom: 0 };
    marks[first] = NOTHING;
    for (const waiting = [first]; waiting.length; area.count++) {
      const k = waiting.pop(), x = k % width;
      [area.left, area.right, area.bottom] = [Math.min(area.left, x), Math.max(area.right, x), Math.max(area.bottom, (k - x) / width)];
      for (const next of [k - width, k + width, x > 0 ? k - 1 : k, x < width - 1 ? k + 1 : k]) {
        if (marks[next] === mark) waiting.push(next), (marks[next] = NOTHING);
      }
    }
    areas.push(area);
  });
  return areas;
}

/** Each with its `frame`, its `text`, and if it is only a part of the frame, its `box`. The largest come first. */
async function frameMistakes({ model, evaluation, result }) {
  const names = markNames(evaluation, result);
  const ofFrame = async ({ size }, frame) => {
    if (evaluation.kind === "classes") {
      const [answer, truth] = result.answers[frame];
      return answer === truth ? [] : [{ frame, area: 0, text: classAnswer(result.answers[frame]) }];
    }
    if (evaluation.kind === "boxes") {
      const mistake = (mark) => (box) => ({ frame, box, area: box[2] * box[3], text: html("b", {}, names[mark]) });
      return [MISS, FALSE_ALARM].flatMap((mark) => result.answers[frame][mark - HIT].map(mistake(mark)));
    }
    const [height, width] = evaluation.shapes[frame], [across, down] = [size[0] / width, size[1] / height];
    const areas = wrongAreas(await marksOf(evaluation, result, frame), width).sort((a, b) => b.count - a.count).slice(0, MOST_MISTAKES);
    return areas.map(({ mark, count, left, right, top, bottom }) => {
      const box = [left * across, top * down, (right - left + 1) * across, (bottom - top + 1) * down].map(Math.round);
      const area = Math.round(count * across * down);
      return { frame, box, area, text: [html("b", {}, names[mark]), html("div", {}, counted(area, "pixel"))] };
    });
  };
  return (await Promise.all(model.frames.map(ofFrame))).flat().sort((a, b) => b.area - a.area).slice(0, MOST_MISTAKES);
}

function mistakeButton(view, { frame, box, text }, index) {
  const shown = view.model.frames[frame], canvas = html("canvas");
  const [x, y, width, height] = box ?? [0, 0, ...shown.size], side = Math.max(box ? 40 : 0, Math.max(width, height) * (box ? 1.3 : 1));
  const start = (centre, whole) => (side > whole ? (whole - side) / 2 : Math.min(Math.max(centre - side / 2, 0), whole - side));
  const square = [start(x + width / 2, shown.size[0]), start(y + height / 2, shown.size[1]), side, side];
  Promise.all([imageOf(shown.picture), answerOn(view, frame, [MISS, FALSE_ALARM])]).then(([image, draw]) => {
    draw(drawFrame(canvas, shown, image, { box: square, side: 200, grey: view.evaluation.kind === "masks" }));
  });
  const open = () => {
    go({ frame: frame + 1, at: box?.join() ?? null });
    byId("frames").scrollIntoView({ block: "nearest" });
  };
  const follow = (now, element) => (element.ariaPressed = now.frame === frame && now.box?.join() === box?.join());
  return button(`mistake ${index}`, open, { class: "mistake", follow },
    canvas, html("span", {}, text), html("span", { class: "quiet" }, shown.caption));
}

function caseMistakes({ cases, columns, labelled }, { answers }) {
  const mistakes = answers.map(([index, answer]) => ({ ...cases[index], answer }));
  if ("picture" in mistakes[0]) {
    return html("div", { class: "gallery" }, mistakes.map(({ picture, name, truth, answer }) => html("div", { class: "mistake" },
      html("img", { src: DATA.assets[picture], alt: "" }),
      html("span", {}, classAnswer([answer, truth])), html("span", { class: "quiet" }, name))));
  }
  const headings = ["", labelled ? "truth" : "saved model", "answer", ...columns];
  const rows = mistakes.map(({ name, truth, answer, values }) => [name, truth, html("b", {}, answer), ...values]);
  return html("div", { class: "scrolls", tabindex: 0 }, table(headings, rows));
}

function mistakesPanel(view) {
  const { evaluation, result } = view;
  if (!evaluation || (!evaluation.labelled && result === evaluation.results[0])) return [];
  const which = evaluation.kind === "classes" ? "Some mistakes" : "The worst mistakes";
  const title = heading(evaluation.labelled ? which : "Where it differs most from the saved model");
  const none = quiet(`There are none among ${evaluation.basis}.`);
  if (evaluation.kind === "cases") {
    return [title, result.answers.length ? [quiet(whoseAnswers(view), "."), caseMistakes(evaluation, result)] : none];
  }
  const gallery = html("div", { class: "gallery", "aria-busy": true }), hint = quiet("Click one to see it in its whole picture.");
  frameMistakes(view).then((mistakes) => {
    fill(gallery, mistakes.map((mistake, index) => mistakeButton(view, mistake, index))).ariaBusy = false;
    for (const element of gallery.children) element.follow(currentView(), element);
    if (!mistakes.length) hint.replaceWith(none);
  });
  return [title, hint, gallery];
}
