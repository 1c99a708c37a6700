// Heat maps. The page holds the planes of a team's inputs on every frame, and works out the other nodes from them.

const HEAT_STOPS = [[0, 0, 4], [66, 10, 104], [147, 38, 103], [221, 81, 58], [252, 165, 10], [252, 255, 164]];
const HEAT_RAMP = `linear-gradient(to right, ${HEAT_STOPS.map((stop) => `rgb(${stop})`)})`;
const HEAT_COLOURS = Array.from({ length: 256 }, (_, level) => {
  const place = (level / 256) * (HEAT_STOPS.length - 1), [from, to] = HEAT_STOPS.slice(Math.floor(place));
  return [...from.map((value, band) => value + (to[band] - value) * (place % 1)), 255];
});
// COMPUTED_IN_PAGE of nodes.py.
const OPERATIONS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  min: Math.min,
  max: Math.max,
  abs: Math.abs,
  neg: (a) => -a,
  square: (a) => a * a,
  if_: (condition, then, otherwise) => (condition > 0.5 ? then : otherwise),
};

const imageOf = memoised(async (asset) => {
  const image = html("img", { src: DATA.assets[asset] });
  await image.decode();
  return image;
});

/** A function from a frame's place in the stack to the plane's values there, on a grid of any shape. */
const readerOf = memoised(async ({ picture, shape: [, height, width], scale: [centre, scale, low, high] }) => {
  const image = await imageOf(picture), context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  const levels = context.getImageData(0, 0, image.width, image.height).data.filter((_, k) => k % 4 === 1);
  const values = Float32Array.from({ length: 256 }, (_, level) => centre + scale * Math.sinh(low + ((high - low) * level) / 255));
  return (place, [rows, columns]) => {
    const grid = new Float32Array(rows * columns);
    for (let y = 0; y < rows; y++) {
      const start = (place * height + Math.floor(((y + 0.5) * height) / rows)) * width;
      for (let x = 0; x < columns; x++) grid[y * columns + x] = values[levels[start + Math.floor(((x + 0.5) * width) / columns)]];
    }
    return grid;
  };
});

/** The rows and columns of the team's finest plane. */
function gridOf(model, team) {
  const shapes = team.nodes.filter((node) => "plane" in node).map((node) => model.planes[node.plane].shape);
  return [1, 2].map((side) => greatest(shapes.map((shape) => shape[side]), 1));
}

async function nodeValues(model, team, node, place, grid) {
  if ("value" in node) return new Float32Array(grid[0] * grid[1]).fill(node.value);
  if ("plane" in node) return (await readerOf(model.planes[node.plane]))(place, grid);
  const [a, b, c] = await Promise.all(node.children.map((child) => nodeValues(model, team, team.nodes[child], place, grid)));
  const operation = OPERATIONS[node.operation];
  return a.map((value, k) => (b ? (c ? operation(value, b[k], c[k]) : operation(value, b[k])) : operation(value)));
}

/** The values of the view's node, or else of the team's score with the open program in its place. */
async function viewValues(view, grid) {
  const { model, team, node, program, frame } = view, place = Object.keys(team.grids).indexOf(String(frame));
  if (node) return nodeValues(model, team, node.row, place, grid);
  const scores = new Float32Array(grid[0] * grid[1]).fill(program.bias[0]);
  for (const { forms, weights, limits: [low, high] } of programsOf(view)) {
    const values = await nodeValues(model, team, team.nodes[forms[0].root], place, grid);
    values.forEach((value, k) => (scores[k] += weights[0] * Math.min(Math.max(value, low ?? -Infinity), high ?? Infinity)));
  }
  return scores;
}

/** A canvas of that shape, whose pixel k has the colour `colourAt(k)`, or none. */
function bitmap([height, width], colourAt) {
  const canvas = new OffscreenCanvas(width, height), pixels = new ImageData(width, height);
  for (let k = 0; k < width * height; k++) {
    const colour = colourAt(k);
    if (colour) for (let band = 0; band < 4; band++) pixels.data[4 * k + band] = colour[band];
  }
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas;
}

function heatBitmap(values, grid, [low, high]) {
  const factor = 255 / (high - low || 1);
  return bitmap(grid, (k) => HEAT_COLOURS[Math.round(Math.min(255, Math.max(0, (values[k] - low) * factor || 0)))]);
}

/** `prepare(view)` loads what it needs, and gives a function that draws. Only the latest of those is called. */
function followingCanvas(label, prepare) {
  const follow = async (view, canvas) => {
    const turn = (canvas.turn = {});
    canvas.ariaBusy = true;
    const draw = await prepare(view);
    if (turn !== canvas.turn) return;
    draw(canvas);
    canvas.ariaBusy = false;
  };
  return html("canvas", { role: "img", "aria-label": label, follow });
}

function heatMap(range) {
  return followingCanvas("Heat map", async (view) => {
    const { model, team, frame } = view, box = team.grids[frame], grid = gridOf(model, team);
    const [image, values] = await Promise.all([imageOf(model.frames[frame].picture), box && viewValues(view, grid)]);
    return (canvas) => {
      const context = drawFrame(canvas, model.frames[frame], image, { grey: true });
      context.globalAlpha = 0.8;
      if (box) context.drawImage(heatBitmap(values, grid, range), ...box);
      drawChosenBox(context, view.box);
    };
  });
}
