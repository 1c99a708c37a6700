// Line charts, histograms and pictures, as SVG.

function legend(names) {
  const entry = (name, index) =>
    html("span", { class: "entry" }, html("span", { class: "swatch", style: `background:${colourOf(index)}` }), name);
  return html("p", { class: "quiet legend" }, names.map(entry));
}

/** Round ticks that cover the values, and a function from a value to its place between `from` and `to`. */
function axis(values, from, to) {
  const finite = values.filter((value) => value !== null);
  const low = finite.length ? Math.min(...finite) : 0, high = finite.length ? Math.max(...finite) : 1;
  const rough = (high - low || Math.abs(high) || 1) / 4, unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((multiple) => multiple * unit >= rough * 0.999);
  const first = Math.floor(low / step), last = Math.max(first + 1, Math.ceil(high / step));
  const ticks = Array.from({ length: last - first + 1 }, (_, k) => (first + k) * step);
  return { ticks, at: (value) => from + ((value / step - first) / (last - first)) * (to - from) };
}

/** Losses often fall by orders of magnitude, and then get a log scale. */
function lossAxis(values, from, to) {
  const finite = values.filter((value) => value !== null), low = Math.min(...finite), high = Math.max(...finite);
  if (!(low > 0 && high > 20 * low)) return axis(values, from, to);
  const { ticks, at } = axis([Math.floor(Math.log10(low)), Math.log10(high)], from, to);
  return { ticks: ticks.filter(Number.isInteger).map((power) => 10 ** power), at: (value) => at(Math.log10(value)) };
}

/** `marks(x, y)` draws the data, given the two functions that place values. */
function chart(width, height, xLabel, xs, ys, yAxis, marks) {
  const x = axis(xs, 38, width - 10), y = yAxis(ys, height - 30, 8);
  return svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}` },
    y.ticks.map((tick) => [
      svg("path", { class: "grid", d: `M38 ${y.at(tick)}H${width - 10}` }),
      svg("text", { x: 33, y: y.at(tick) + 3, "text-anchor": "end" }, number(tick)),
    ]),
    x.ticks.filter(Number.isInteger).map((tick) =>
      svg("text", { x: x.at(tick), y: height - 16, "text-anchor": "middle" }, tick)),
    svg("text", { x: (width + 28) / 2, y: height - 2, "text-anchor": "middle" }, xLabel),
    marks(x.at, y.at));
}

function historyChart(title, history, columns, yAxis = axis) {
  const series = Object.values(columns).map((column) => history[column]);
  const line = (x, y) => (values, index) => {
    const points = values.flatMap((value, k) => (value === null ? [] : `${x(history.generation[k])},${y(value)}`));
    const drawn = points.length === 1 ? [...points, ...points] : points;
    return svg("polyline", { class: "line", stroke: colourOf(index), "stroke-linecap": "round", points: drawn.join(" ") });
  };
  return html("figure", {}, html("h3", {}, title),
    chart(270, 170, "generation", history.generation, series.flat(), yAxis, (x, y) => series.map(line(x, y))),
    legend(Object.keys(columns)));
}

function frontChart(front, opened, open) {
  const points = front.filter((program) => program.loss !== null), size = (program) => program.sizes[0];
  return chart(400, 210, "nodes", points.map(size), points.map((program) => program.loss), lossAxis, (x, y) => [
    svg("path", {
      class: "line",
      stroke: "#a9cbe0",
      d: points.map((each, k) => (k ? `H${x(size(each))}V` : `M${x(size(each))} `) + y(each.loss)).join(""),
    }),
    ...points.map((program) => {
      const classes = `point ${program.text === opened.text ? "selected" : ""}`;
      return svg("circle", { class: classes, cx: x(size(program)), cy: y(program.loss), r: 4.5, ...pressable(() => open(program)) },
        svg("title", {}, `${counted(size(program), "node")}, loss ${number(program.loss)}`));
    }),
  ]);
}

/** One strip a class, each scaled to its own tallest bin, above the heat map's colours. */
function histograms(probe, names) {
  const width = 288, strip = Math.max(26, Math.min(42, 170 / probe.bins.length)), floor = strip * probe.bins.length;
  const bars = (letters, group) => [...letters].map((letter, bin) => {
    const height = ((letter.charCodeAt(0) - 65) / 25) * (strip - 13), step = width / letters.length;
    return svg("rect", { x: bin * step, y: (group + 1) * strip - height, width: step - 1, height, fill: colourOf(group) });
  });
  const name = (_, group) => [
    svg("path", { class: "grid", d: `M0 ${(group + 1) * strip}h${width}` }),
    svg("text", { y: group * strip + 11, fill: colourOf(group) }, names[group]),
  ];
  const colours = { y: floor + 3, width, height: 7, fill: "url(#ramp)", filter: "url(#colours)" };
  return svg("svg", { class: "chart histograms", viewBox: `0 0 ${width} ${floor + 24}` },
    probe.bins.map(name), probe.bins.map(bars),
    "heat" in probe && svg("rect", colours),
    svg("text", { y: floor + 22 }, number(probe.range[0])),
    svg("text", { x: width, y: floor + 22, "text-anchor": "end" }, number(probe.range[1])));
}

const stretched = (picture, [x, y, width, height], attributes = {}) =>
  svg("image", { href: DATA.pictures[picture], x, y, width, height, preserveAspectRatio: "none", ...attributes });

function heatMap({ picture, size, box }, heat) {
  return svg("svg", { class: "heat", viewBox: `0 0 ${size.join(" ")}` },
    stretched(picture, [0, 0, ...size], { class: "backdrop" }),
    stretched(heat, box, { filter: "url(#colours)", opacity: 0.72 }));
}

/** The rectangles that are read, over the plane's mean cutout. One that fewer cases read is fainter. */
function cutoutMap([height, width], picture, reads) {
  const rectangle = ([, share, left, top, right, bottom]) => svg("rect", {
    x: left, y: top, width: right - left + 1, height: bottom - top + 1,
    "fill-opacity": share * (left === right && top === bottom ? 0.85 : 0.3 / Math.sqrt(reads.length)),
    "stroke-opacity": 0.15 + 0.85 * share,
  });
  return svg("svg", { class: "cutout", viewBox: `0 0 ${width} ${height}` },
    picture !== undefined && stretched(picture, [0, 0, width, height], { opacity: 0.65 }),
    reads.filter((read) => read.length > 2).map(rectangle));
}
