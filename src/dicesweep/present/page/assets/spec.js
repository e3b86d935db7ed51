// A panel as a Vega specification. Users' text is only ever data in it, and colours follow the page's theme.

const THEMED = { "#1f2328": "var(--ink)", "#6e6e6e": "var(--muted)" };
const PAPER = "var(--paper)";

// A colour that would be lost on a dark page is lightened there, by as much as the theme's --lift.
function themed(colour) {
  if (THEMED[colour]) return THEMED[colour];
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  const darkness = Math.max(0, 1 - (0.3 * red + 0.59 * green + 0.11 * blue) / 110);
  return darkness ? `color-mix(in srgb, ${colour}, white calc(var(--lift) * ${darkness.toFixed(2)}))` : colour;
}

// Each field of an item is one of the mark's properties, as are the `shared` ones.
function vegaMark(type, items, shared = {}, clip = false) {
  const constants = Object.entries(shared).map(([name, value]) => [name, { value }]);
  const fields = Object.keys(items[0] ?? {}).map((name) => [name, { field: name }]);
  return { type, items, clip, aria: false, encode: { enter: Object.fromEntries([...constants, ...fields]) } };
}

function textMark(items, shared = {}) {
  return vegaMark("text", items, { font: FONT, fontSize: LABEL, fill: "var(--ink)", lineHeight: LINE, ...shared });
}

// Text that a line may cross stands on an outline of its background.
function outlinedText(items, shared, background = PAPER) {
  const outline = { fill: background, stroke: background, strokeWidth: 4, strokeJoin: "round" };
  return [textMark(items, { ...shared, ...outline }), textMark(items, shared)];
}

function between(layout, [x, y], [x2, y2]) {
  const end = layout.at(x2, y2);
  return { ...layout.at(x, y), x2: end.x, y2: end.y };
}

function rowsOf(mark, ...fields) {
  return range(mark.x.length).filter((row) => fields.every((field) => mark[field][row] !== null));
}

function insideLabels(bars, layout) {
  const items = rowsOf(bars, "y").flatMap((row) => {
    const [x, half, text] = [bars.x[row], bars.width / 2, bars.labels[row]];
    const box = between(layout, [x - half, layout.clamped(bars.base[row])], [x + half, layout.clamped(bars.y[row])]);
    const fits = Math.abs(box.x2 - box.x) > widthOf(text, LABEL) + 2 && Math.abs(box.y2 - box.y) > LINE;
    return fits ? [{ x: (box.x + box.x2) / 2, y: (box.y + box.y2) / 2, text }] : [];
  });
  return outlinedText(items, { align: "center", baseline: "middle", fill: bars.ink }, bars.colour);
}

function labelsBeyond(bars, layout) {
  const rows =
    layout.isLabelled && bars.labels.length ? rowsOf(bars, "y").filter((row) => layout.holds(bars.y[row])) : [];
  const items = rows.map((row) => {
    const way = bars.y[row] < 0 ? -1 : 1;
    const place = layout.isSideways
      ? { dx: 6 * way, align: way > 0 ? "left" : "right", baseline: "middle" }
      : { dy: -4 * way, align: "center", baseline: way > 0 ? "bottom" : "top" };
    return { ...layout.at(bars.x[row], layout.clamped(bars.tips[row])), text: bars.labels[row], ...place };
  });
  return outlinedText(items, {});
}

// As an image, since there may be tens of thousands.
function tileImage(tiles, layout) {
  const rows = layout.up.start < layout.up.end ? [...tiles.shades].reverse() : tiles.shades;
  const canvas = element("canvas", { width: rows[0].length, height: rows.length });
  const pen = canvas.getContext("2d");
  rows.forEach((shades, y) =>
    shades.forEach((shade, x) => {
      pen.fillStyle = tiles.palette[shade] ?? "transparent";
      pen.fillRect(x, y, 1, 1);
    }),
  );
  const size = { x: 0, y: 0, width: layout.plotWidth, height: layout.plotHeight };
  return vegaMark("image", [{ url: canvas.toDataURL() }], { ...size, aspect: false, smooth: false });
}

function tileSquares(tiles) {
  return tiles.shades.flatMap((shades, y) => shades.map((shade, x) => ({ x, y, shade })));
}

// For each kind of mark: its shapes, and then its words, which go over every shape.
const PAINTERS = {
  line(line, layout) {
    const items = line.x.map((x, row) => ({
      ...layout.at(x, line.y[row]),
      defined: x !== null && line.y[row] !== null,
    }));
    const stroke = layout.isTiles ? line.colour : themed(line.colour);
    const style = {
      stroke,
      strokeWidth: line.thin ? 1.6 : 2.2,
      strokeJoin: "round",
      strokeDash: line.dashed ? [6, 4] : [],
    };
    return { shapes: [vegaMark("line", items, style, true)] };
  },
  band(band, layout) {
    const items = band.x.map((x, row) => ({
      ...layout.at(x, band.low[row]),
      y2: layout.at(x, band.high[row]).y,
      defined: band.low[row] !== null && band.high[row] !== null,
    }));
    return { shapes: [vegaMark("area", items, { fill: themed(band.colour), fillOpacity: 0.22 }, true)] };
  },
  bars(bars, layout) {
    const half = bars.width / 2;
    const items = rowsOf(bars, "y").map((row) =>
      between(layout, [bars.x[row] - half, bars.base[row]], [bars.x[row] + half, bars.y[row]]),
    );
    const style = bars.tips ? { fill: themed(bars.colour) } : { fill: bars.colour, stroke: PAPER, strokeWidth: 0.8 };
    return {
      shapes: [vegaMark("rect", items, style, true)],
      words: (bars.tips ? labelsBeyond : insideLabels)(bars, layout),
    };
  },
  dots(dots, layout) {
    const stroke = themed(dots.colour);
    const intervals = rowsOf(dots, "low", "high").map((row) =>
      between(layout, [dots.x[row], dots.low[row]], [dots.x[row], dots.high[row]]),
    );
    const centres = rowsOf(dots)
      .filter((row) => layout.holds(dots.y[row]))
      .map((row) => layout.at(dots.x[row], dots.y[row]));
    const ring = { stroke, strokeWidth: 1.2, fill: PAPER, size: 18 };
    return { shapes: [vegaMark("rule", intervals, { stroke }, true), vegaMark("symbol", centres, ring)] };
  },
  spots(spots, layout) {
    const rows = rowsOf(spots).filter((row) => layout.holds(spots.y[row]));
    const centres = rows.map((row) => layout.at(spots.x[row], spots.y[row]));
    const labels = (spots.labels.length ? rows : []).map((row, index) => {
      const [text, { x, y }] = [spots.labels[row], centres[index]];
      const half = widthOf(text) * 0.55;
      return { x: Math.min(Math.max(x, half), layout.plotWidth - half), y: y - 9, text };
    });
    const words = outlinedText(labels, { align: "center", fontSize: TEXT, fontWeight: 600 });
    return { shapes: [vegaMark("symbol", centres, { fill: themed(spots.colour), size: 70 })], words };
  },
  level(level, layout) {
    if (!layout.holds(level.y)) return { shapes: [] };
    const rule = between(layout, [layout.panel.x.start, level.y], [layout.panel.x.end, level.y]);
    const style = {
      stroke: themed(level.colour),
      strokeWidth: level.dashed ? 1.6 : 1,
      strokeDash: level.dashed ? [6, 4] : [],
    };
    const label = { x: rule.x2, y: (layout.isSideways ? 0 : rule.y) - 4, text: level.label };
    const words = outlinedText([label], { align: layout.isSideways ? "center" : "right" });
    return { shapes: [vegaMark("rule", [rule], style)], words };
  },
  tiles(tiles, layout) {
    if (!tiles.labels.length) return { shapes: [tileImage(tiles, layout)] };
    const squares = tileSquares(tiles);
    const rects = squares
      .filter(({ shade }) => shade >= 0)
      .map(({ x, y, shade }) => ({
        ...between(layout, [x - 0.5, y - 0.5], [x + 0.5, y + 0.5]),
        fill: tiles.palette[shade],
      }))
      .map((rect) => ({ ...rect, stroke: tiles.parted ? PAPER : rect.fill }));
    const labels = (layout.isLabelled ? squares : []).map(({ x, y, shade }) => ({
      ...layout.at(x, y),
      text: tiles.labels[y][x],
      fill: tiles.inks[shade] ?? "var(--muted)",
    }));
    return {
      shapes: [vegaMark("rect", rects, { strokeWidth: 0.7 })],
      words: [textMark(labels, { align: "center", baseline: "middle" })],
    };
  },
};

function rulers(layout) {
  const { plotWidth, plotHeight, across, up } = layout;
  const colour = (scale) => (scale.named ? "var(--ink)" : "var(--muted)");
  const bottom = layout.bottomTicks.map(({ at, lines }) => ({ x: shareOf(across, at) * plotWidth, text: lines }));
  const side = layout.sideTicks.map(({ at, lines }) => ({
    y: (1 - shareOf(up, at)) * plotHeight,
    dy: ((1 - lines.length) * LINE) / 2,
    text: lines,
  }));
  const grid = layout.isSideways
    ? bottom.map(({ x }) => ({ x, y: 0, y2: plotHeight }))
    : side.map(({ y }) => ({ y, x: 0, x2: plotWidth }));
  const foot = [
    { x: 0, x2: plotWidth, y: plotHeight, y2: plotHeight },
    ...bottom.map(({ x }) => ({ x, x2: x, y: plotHeight, y2: plotHeight + 4 })),
  ];
  const turn = layout.isTurned
    ? { angle: -90, align: "right", baseline: "middle" }
    : { align: "center", baseline: "top" };
  const title = { fontSize: TEXT, fontWeight: 600, baseline: "top" };
  return [
    ...(layout.isTiles
      ? []
      : [vegaMark("rule", grid, { stroke: "var(--grid)" }), vegaMark("rule", foot, { stroke: "var(--line)" })]),
    textMark(bottom, { y: plotHeight + 7, fontSize: TEXT, fill: colour(across), ...turn }),
    textMark(side, {
      x: -7 - (layout.indent ?? 0),
      fontSize: TEXT,
      fill: colour(up),
      align: "right",
      baseline: "middle",
    }),
    textMark([{ text: layout.sideTitle }], { x: -layout.left, y: 1 - layout.top, ...title }),
    textMark([{ text: layout.bottomTitle }], {
      x: plotWidth / 2,
      y: plotHeight + layout.tickDepth + 2,
      align: "center",
      ...title,
    }),
  ];
}

function vegaSpec(layout) {
  const painted = layout.panel.marks.map((mark) => PAINTERS[mark.kind](mark, layout));
  const all = [
    ...rulers(layout),
    ...painted.flatMap(({ shapes }) => shapes),
    ...painted.flatMap(({ words }) => words ?? []),
  ];
  const marks = all.filter(({ items }) => items.length);
  return {
    width: layout.plotWidth,
    height: layout.plotHeight,
    autosize: "none",
    padding: {
      left: layout.left,
      right: layout.width - layout.left - layout.plotWidth,
      top: layout.top,
      bottom: layout.bottom,
    },
    data: marks.map(({ items }, index) => ({ name: `items${index}`, values: items })),
    marks: marks.map(({ items, ...mark }, index) => ({ ...mark, from: { data: `items${index}` } })),
  };
}
