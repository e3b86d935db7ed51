// Puts each chart on the page, and gives any point's value on hover, tap or key.

const WIDEST_PANEL = 760;
const NARROWEST_PANEL = 215;
const GAP = 12;
const undrawn = new Set();

function legendOf(swatches) {
  const item = ([label, colour, shape]) =>
    element(
      "li",
      {},
      element("i", { class: shape, style: `color: ${shape === "box" ? colour : themed(colour)}` }),
      label,
    );
  return swatches.length > 0 && element("ul", { class: "legend" }, swatches.map(item));
}

function shareLegend(panels) {
  return new Set(panels.map((panel) => JSON.stringify(panel.legend))).size === 1;
}

function colourBarOf({ scale, colours }, width) {
  const ticks = roomyTicks(scale, Math.min(300, width - 50), false).map(({ at, lines }) =>
    element("span", { style: `left: ${100 * shareOf(scale, at)}%` }, lines),
  );
  const ramp = element("div", { style: `background: linear-gradient(to right, ${colours.join()})` }, ticks);
  return element("div", { class: "colour-bar" }, element("b", {}, scale.title), ramp);
}

class PanelView {
  constructor(chart, panel, width, hasOwnLegend) {
    this.layout = new PanelLayout(chart, panel, width);
    const { left, top, plotHeight, height } = this.layout;
    const isInRange = (y) => chart.shape === "tiles" || y !== null;
    this.points = panel.readings.map(([x, y, name, value]) => {
      const place = this.layout.at(x, isInRange(y) ? this.layout.clamped(y) : panel.y.start);
      return { x: left + place.x, y: top + Math.min(place.y, plotHeight), name, value };
    });
    this.canvas = element("div", {
      role: "img",
      "aria-label": panel.alternative,
      style: `aspect-ratio: ${width} / ${height}`,
    });
    this.picture = this.canvas.appendChild(element("div", { class: "picture", "aria-hidden": "true" }));
    this.ring = element("i", { class: "ring", hidden: true });
    this.tip = element("div", { class: "tip", role: "status" });
    const keys = { tabindex: "0", role: "application", "aria-label": "The arrow keys read this chart's values" };
    this.stage = element(
      "div",
      { class: "stage", ...(this.points.length ? keys : {}) },
      this.canvas,
      this.ring,
      this.tip,
    );
    const heading = element(
      "div",
      {},
      panel.title && element("p", { class: "panel-title" }, panel.title),
      hasOwnLegend && legendOf(panel.legend),
    );
    this.node = element("div", { class: "panel" }, heading, this.stage);
    if (this.points.length) this.listen();
  }

  draw() {
    undrawn.delete(this);
    const options = {
      mode: "vega",
      renderer: "svg",
      actions: false,
      defaultStyle: false,
      tooltip: false,
      hover: false,
    };
    return vegaEmbed(this.picture, vegaSpec(this.layout), options).then((drawn) => drawn.finalize());
  }

  listen() {
    const point = (event) => this.read(this.nearest(event));
    this.stage.addEventListener("pointermove", point);
    this.stage.addEventListener("pointerdown", point);
    this.stage.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.read(null));
    this.stage.addEventListener("focus", () => this.read(this.current ?? 0));
    this.stage.addEventListener("blur", () => this.read(null));
    this.stage.addEventListener("keydown", (event) => this.onKey(event));
  }

  // A bar is pointed at anywhere along its length.
  nearest(event) {
    const { width, isSideways, bars } = this.layout;
    const box = this.stage.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top].map((length) => (length * width) / box.width);
    const [across, up] = !bars.length ? [1, 1] : isSideways ? [0.001, 1] : [1, 0.001];
    const distances = this.points.map((point) => across * Math.abs(point.x - x) + up * Math.abs(point.y - y));
    return distances.reduce((best, distance, index) => (distance < distances[best] ? index : best), 0);
  }

  // Left and right go through every value in turn. Up and down move to the next one above or below.
  onKey(event) {
    const [now, last] = [this.current ?? 0, this.points.length - 1];
    const moves = {
      ArrowRight: () => Math.min(last, now + 1),
      ArrowLeft: () => Math.max(0, now - 1),
      ArrowUp: () => this.neighbour(now, -1),
      ArrowDown: () => this.neighbour(now, 1),
      Home: () => 0,
      End: () => last,
      Escape: () => null,
    };
    if (!moves[event.key]) return;
    event.preventDefault();
    this.read(moves[event.key]());
  }

  neighbour(index, way) {
    const from = this.points[index];
    const isBeyond = (point) =>
      way * (point.y - from.y) > 0 && (this.layout.isSideways || Math.abs(point.x - from.x) < 0.5);
    const beyond = this.points.filter(isBeyond).sort((a, b) => way * (a.y - b.y));
    return beyond.length ? this.points.indexOf(beyond[0]) : index;
  }

  read(index) {
    this.current = index;
    const point = this.points[index];
    this.ring.hidden = !point;
    this.tip.replaceChildren(...(point ? [element("b", {}, point.value), " ", point.name] : []));
    if (!point) return;
    const { width, height } = this.layout;
    const [across, down] = [(100 * point.x) / width, (100 * point.y) / height];
    Object.assign(this.ring.style, { left: `${across}%`, top: `${down}%` });
    // Shifted by its own share, the tip never leaves the panel.
    Object.assign(this.tip.style, { left: `${across}%`, top: `${down}%`, translate: `-${across}% calc(-100% - 14px)` });
  }
}

class ChartView {
  constructor(home) {
    this.home = home;
    this.chart = dataIn(home);
    this.box = home.appendChild(element("div"));
    this.panels = [];
    home.parentNode.append(this.valuesList());
  }

  layOut(width) {
    if (width === this.width) return;
    this.width = width;
    const { chart } = this;
    const hasLongNames = chart.panels[0].x.named && chart.shape === "bars";
    const narrowest =
      innerWidth < 640 ? width : hasLongNames || chart.shape === "tiles" ? 2 * NARROWEST_PANEL : NARROWEST_PANEL;
    const fitting = Math.max(1, Math.floor((width + GAP) / (narrowest + GAP)));
    const columns = Math.ceil(chart.columns / Math.ceil(chart.columns / fitting));
    const each = Math.min(WIDEST_PANEL, Math.floor((width - GAP * (columns - 1)) / columns));
    for (const panel of this.panels.splice(0)) undrawn.delete(panel);
    const rows = range(chart.panels.length / chart.columns).map((row) =>
      this.row(chart.panels.slice(row * chart.columns, (row + 1) * chart.columns), columns, each),
    );
    const key = chart.colour_bar
      ? colourBarOf(chart.colour_bar, width)
      : shareLegend(chart.panels) && legendOf(chart.legend);
    this.box.replaceChildren(key || "", ...rows);
  }

  // A legend stands once over all the panels that word it alike.
  row(panels, columns, width) {
    const isShared = shareLegend(panels);
    const views = panels.map((panel) => new PanelView(this.chart, panel, width, !isShared));
    for (const view of views) undrawn.add(view);
    this.panels.push(...views);
    const style = `grid-template-columns: repeat(${columns}, minmax(0, ${width}px)); column-gap: ${GAP}px`;
    const legend = isShared && !shareLegend(this.chart.panels) && legendOf(panels[0].legend);
    return element(
      "div",
      {},
      legend,
      element(
        "div",
        { class: "panels", style },
        views.map((view) => view.node),
      ),
    );
  }

  // The chart as text. It is filled in when it is opened.
  valuesList() {
    const { panels } = this.chart;
    if (!panels.some((panel) => panel.readings.length)) {
      return element(
        "p",
        { class: "caption" },
        "This chart has too many points to read one by one, and may be thinned out.",
      );
    }
    const details = element("details", { class: "values" }, element("summary", {}, "This chart’s values as text"));
    const row = (title, [, , name, value]) =>
      element(
        "tr",
        {},
        element("td", {}, [title, name].filter(Boolean).join(", ")),
        element("td", { class: "number" }, value),
      );
    const fill = () =>
      details.append(
        element(
          "table",
          {},
          element(
            "tbody",
            {},
            panels.flatMap((panel) => panel.readings.map((reading) => row(panel.title, reading))),
          ),
        ),
      );
    details.addEventListener("toggle", fill, { once: true });
    return details;
  }
}

// One panel at a time, nearest the screen first, so that a long page can be read while the rest are drawn.
let isDrawing = false;
async function drawInTurn() {
  if (isDrawing) return;
  isDrawing = true;
  while (undrawn.size) {
    const distance = (panel) => Math.abs(panel.node.getBoundingClientRect().top - innerHeight / 2);
    await [...undrawn].reduce((one, other) => (distance(other) < distance(one) ? other : one)).draw();
    await new Promise((resume) => setTimeout(resume));
  }
  isDrawing = false;
}

const charts = [...document.querySelectorAll(".chart")].map((home) => new ChartView(home));

function layOutCharts() {
  const width = Math.max(NARROWEST_PANEL, charts[0]?.home.clientWidth);
  for (const chart of charts) chart.layOut(width);
  drawInTurn();
}

const PRINTED_WIDTH = 700;
layOutCharts();
let settling;
addEventListener("resize", () => {
  clearTimeout(settling);
  settling = setTimeout(() => matchMedia("print").matches || layOutCharts(), 150);
});
addEventListener("afterprint", layOutCharts);
addEventListener("beforeprint", () => {
  for (const chart of charts) chart.layOut(PRINTED_WIDTH);
  for (const panel of [...undrawn]) panel.draw();
});
