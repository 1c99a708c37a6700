// Line charts, histograms and maps of what is read, as SVG.

/** Round ticks that cover the values, and a function from a value to its place between `from` and `to`. */
function axis(values, from, to) {
  const finite = values.filter((value) => value !== null);
  const low = finite.length ? Math.min(...finite) : 0, high = finite.length ? Math.max(...finite) : 1;
  const rough = (high - low || Math.abs(high) || 1) / 4, unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((multiple) => multiple * unit >= rough * 0.999);
  const last = Math.ceil(high / step - 0.02), first = Math.min(last - 1, Math.floor(low / step + 0.02));
  const ticks = Array.from({ length: last - first + 1 }, (_, k) => (first + k) * step);
  return { ticks, at: (value) => from + ((value / step - first) / (last - first)) * (to - from) };
}

/** Values that span orders of magnitude get a log scale. */
function wideAxis(values, from, to) {
  const finite = values.filter((value) => value !== null), low = Math.min(...finite), high = Math.max(...finite);
  if (!(low > 0 && high > 20 * low)) return axis(values, from, to);
  const first = Math.log10(low), last = Math.log10(high), multiples = last - first > 3 ? [1] : [1, 3];
  const powers = Array.from({ length: Math.ceil(last - first) + 1 }, (_, k) => 10 ** (Math.floor(first) + k));
  const ticks = powers.flatMap((power) => multiples.map((each) => each * power)).filter((tick) => tick >= low && tick <= high);
  const sparse = ticks.filter((_, k) => k % Math.ceil(ticks.length / 7) === 0);
  return { ticks: sparse, at: (value) => from + ((Math.log10(value) - first) / (last - first)) * (to - from) };
}

/** `marks(x, y)` draws the data, given the two functions that place values. */
function chart([width, height], xLabel, [xs, xAxis], [ys, yAxis], marks) {
  const x = xAxis(xs, 54, width - 14), y = yAxis(ys, height - 36, 12);
  return svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}` },
    y.ticks.map((tick) => [
      svg("path", { class: "grid", d: `M46 ${y.at(tick)}H${width - 8}` }),
      svg("text", { x: 42, y: y.at(tick) + 3, "text-anchor": "end" }, number(tick, 4)),
    ]),
    x.ticks.filter(Number.isInteger).map((tick) => svg("text", { x: x.at(tick), y: height - 17, "text-anchor": "middle" }, tick)),
    svg("text", { x: (width + 40) / 2, y: height - 2, "text-anchor": "middle" }, xLabel),
    marks(x.at, y.at));
}

function historyChart(title, history, columns, yAxis = axis) {
  const series = Object.values(columns).map((column) => history[column]);
  const line = (x, y) => (values, index) => {
    const points = values.flatMap((value, k) => (value === null ? [] : `${x(history.generation[k])},${y(value)}`));
    return svg("polyline", { class: "line", stroke: colourOf(index), points: points.join(" ") });
  };
  return html("figure", {}, subheading(title),
    chart([320, 160], "generation", [history.generation, axis], [series.flat(), yAxis], (x, y) => series.map(line(x, y))),
    legend(Object.keys(columns).map((name, index) => [name, colourOf(index)])));
}

/** Each point has a `size`, a `value` and `open`, and may be `saved` or `selected`. The smallest comes first. */
function frontChart(points, measure, xAxis, yAxis) {
  const drawn = points.filter(({ value }) => value !== null);
  const point = (x, y) => ({ size, value, saved, selected, open }) => {
    const name = `${counted(size, "node")}, ${measure} ${number(value, 4)}${saved ? ", as saved" : ""}`;
    const attributes = { class: "point", "aria-label": name, "aria-pressed": selected, cx: x(size), cy: y(value), r: 4.5 };
    return [
      svg("circle", { ...attributes, ...pressable(saved ? "saved point" : `point ${size}`, open) }, svg("title", {}, name)),
      saved && svg("text", { x: x(size), y: y(value) - 10, "text-anchor": "middle" }, "saved"),
    ];
  };
  // A finger seldom hits a point, so a click beside one counts too.
  const onclick = ({ target, currentTarget, clientX, clientY }) => {
    const distance = (circle) => {
      const { x, y, width } = circle.getBoundingClientRect();
      return Math.hypot(x + width / 2 - clientX, y + width / 2 - clientY);
    };
    const circles = [...currentTarget.querySelectorAll(".point")], nearest = circles.toSorted((a, b) => distance(a) - distance(b))[0];
    if (nearest && !target.matches(".point") && distance(nearest) < 30) drawn[circles.indexOf(nearest)].open();
  };
  const sizes = drawn.map(({ size }) => size), values = drawn.map(({ value }) => value);
  return html("figure", { onclick }, subheading(capitalised(measure)), chart([400, 190], "nodes", [sizes, xAxis], [values, yAxis], (x, y) => [
    svg("polyline", { class: "line", stroke: "#a9cbe0", points: drawn.map(({ size, value }) => `${x(size)},${y(value)}`).join(" ") }),
    drawn.map(point(x, y)),
  ]));
}

/** One strip a group, each scaled to its own tallest bin. The outer bins hold all that lies beyond the range. */
function histograms({ range: [low, high], bins }, names, { thresholds = [], coloured = false }) {
  const strips = bins.match(/.{24}/g), width = 288, strip = Math.max(26, Math.min(42, 170 / strips.length)), floor = strip * strips.length;
  const bars = (letters, group) => [...letters].map((letter, bin) => {
    const height = ((letter.charCodeAt(0) - 65) / 25) * (strip - 13), step = width / letters.length;
    return svg("rect", { x: bin * step, y: (group + 1) * strip - height, width: step - 1, height, fill: colourOf(group) });
  });
  const name = (_, group) => [
    svg("path", { class: "grid", d: `M0 ${(group + 1) * strip}h${width}` }),
    svg("text", { y: group * strip + 11, fill: colourOf(group) }, names[group]),
  ];
  const threshold = (value) => {
    const x = ((value - low) / (high - low)) * width;
    return x > 0 && x < width && svg("path", { class: "threshold", d: `M${x} 0V${floor}` }, svg("title", {}, `threshold ${number(value)}`));
  };
  return [
    svg("svg", { class: "chart histograms", viewBox: `0 0 ${width} ${floor + 1}` },
      strips.map(name), strips.map(bars), thresholds.map(threshold)),
    scaleBar(coloured ? HEAT_RAMP : "transparent", [`${number(low)} or less`, `${number(high)} or more`]),
  ];
}

const scaleBar = (background, labels) =>
  html("div", { class: "scale quiet" }, html("div", { style: `background:${background}` }), labels.map((label) => html("span", {}, label)));

/** Rectangles over a plane's mean cutout. One that fewer cases read is fainter. */
function cutoutMap([height, width], picture, own, below) {
  const rectangle = (kind, reads) => ([, share, left, top, right, bottom]) => right !== undefined && svg("rect", {
    class: kind, x: left, y: top, width: right - left + 1, height: bottom - top + 1,
    "fill-opacity": share * (left === right && top === bottom ? 0.85 : 0.3 / Math.sqrt(reads.length)),
    "stroke-opacity": 0.25 + (0.75 * share) / greatest(reads.map((each) => each[1])),
  });
  return svg("svg", { class: "cutout", viewBox: `0 0 ${width} ${height}` },
    picture !== undefined && svg("image", { href: DATA.assets[picture], width, height, preserveAspectRatio: "none", opacity: 0.65 }),
    below.map(rectangle("below", below)), own.map(rectangle("own", own)));
}
