// Fits a panel to a width, in pixels. Text keeps its size: where room is short, ticks thin out and bars lie down.

const FONT = 'system-ui, "Segoe UI", Roboto, sans-serif';
const TEXT = 12;
const LABEL = 11;
const LINE = 14;
const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, size = TEXT) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

function widest(texts, size) {
  return largest([...new Set(texts)].map((text) => widthOf(text, size)));
}

function shortened(text, room) {
  if (widthOf(text) <= room) return text;
  let kept = text.slice(0, 120);
  while (kept.length > 1 && widthOf(`${kept}…`) > room) kept = kept.slice(0, -1);
  return `${kept}…`;
}

function wrapped(text, room, most) {
  const lines = [];
  for (const word of text.split(/\s+/)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && (lines.length === most || widthOf(longer) <= room)) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.map((line) => shortened(line, room));
}

// How far along a scale a value lies, from 0 to 1.
function shareOf(scale, value) {
  const place = scale.log ? (number) => Math.log(Math.max(number, 1e-320)) : (number) => number;
  return (place(value) - place(scale.start)) / (place(scale.end) - place(scale.start));
}

function roomyTicks(scale, length, isUpright) {
  const hasRoom = (ticks) => {
    const room = isUpright ? LINE + 4 : widest(ticks.map(([, text]) => text)) + 8;
    const shares = ticks.map(([at]) => shareOf(scale, at));
    return shares.every((share, index) => !index || Math.abs(share - shares[index - 1]) * length >= room);
  };
  return (scale.ticks.find(hasRoom) ?? scale.ticks.at(-1).slice(0, 1)).map(([at, text]) => ({ at, lines: [text] }));
}

function namedTicks(scale, room, most) {
  return scale.ticks[0].map(([at, text]) => ({ at, lines: wrapped(text, room, most) }));
}

class PanelLayout {
  constructor(chart, panel, width) {
    this.panel = panel;
    this.width = width;
    this.marks = (kind) => chart.panels.flatMap((other) => other.marks).filter((mark) => mark.kind === kind);
    this.bars = this.marks("bars");
    this.labelWidth = widest(
      [...this.bars.flatMap((bars) => bars.labels), ...this.marks("tiles").flatMap((t) => t.labels.flat())],
      LABEL,
    );
    this.places = Math.abs(panel.x.end - panel.x.start);
    this.isTiles = chart.shape === "tiles";
    this.isSideways = this.bars.length > 0 && this.mustLieDown();
    this.across = this.isSideways ? panel.y : panel.x;
    this.up = this.isSideways ? { ...panel.x, start: panel.x.end, end: panel.x.start } : panel.y;
    this.fitSide();
    this.fitBottom();
    this.isLabelled =
      this.isSideways || (this.plotWidth / this.places) * (this.bars[0]?.width ?? 1) >= this.labelWidth + 2;
    if (this.isTiles) this.isLabelled &&= this.plotHeight / Math.abs(this.up.end - this.up.start) >= LINE;
  }

  mustLieDown() {
    const { x } = this.panel;
    const room = (this.width - 50) / this.places;
    const names = x.ticks[0].map(([, text]) => text);
    if (x.named && (widest(names) > room - 6 || (names.length === 1 && !this.bars[0].tips))) return true;
    // On a phone, a few bars lie down to keep their values.
    const count = this.places / this.bars[0].width;
    return innerWidth < 640 && count <= 30 && room * this.bars[0].width < this.labelWidth + 2;
  }

  fitSide() {
    const { up, width } = this;
    const span = Math.abs(up.end - up.start);
    const names = up.named && namedTicks(up, Math.min(260, width * 0.4), 3);
    const lines = names ? largest(names.map((tick) => tick.lines.length)) : 1;
    this.plotHeight = Math.round(Math.min(330, Math.max(190, width * 0.56)));
    if (this.isSideways) {
      const bar = this.bars[0].tips ? 15 : 24;
      this.plotHeight = Math.round(span * Math.max(lines * LINE + 8, bar / this.bars[0].width));
    } else if (this.isTiles && (names || span <= 40)) {
      this.plotHeight = Math.round(span * Math.max(lines * LINE + 6, Math.min(40, 330 / span)));
    }
    this.sideTicks = names || roomyTicks(up, this.plotHeight, true);
    this.left = Math.ceil(Math.max(12, widest(this.sideTicks.flatMap((tick) => tick.lines)) + 10));
    const levels = this.marks("level")
      .map((level) => level.label)
      .filter(Boolean);
    const hasLabelsBeyond = this.isSideways && this.bars[0].tips;
    this.right = Math.ceil(hasLabelsBeyond ? Math.max(16, this.labelWidth - 8) : this.isTiles ? 4 : 16);
    if (hasLabelsBeyond && this.across.start < 0 && !this.across.log) this.indent = this.right;
    this.left += this.indent ?? 0;
    this.plotWidth = width - this.left - this.right;
    if (this.isTiles) this.plotWidth = Math.min(this.plotWidth, this.places * Math.max(130, this.labelWidth + 20));
    this.sideTitle = up.title ? wrapped(up.title, width, 3) : [];
    this.top = this.sideTitle.length * LINE + (this.isSideways && levels.length ? 24 : 12);
  }

  fitBottom() {
    const { across } = this;
    const room = this.plotWidth / Math.abs(across.end - across.start) - 4;
    const words = across.named ? across.ticks[0].flatMap(([, text]) => text.split(/\s+/)) : [];
    this.isTurned = across.named && widest(words) > room;
    this.bottomTicks = !across.named
      ? roomyTicks(across, this.plotWidth, false)
      : this.isTurned
        ? namedTicks(across, 130, 1)
        : namedTicks(across, room, 5);
    if (this.isTurned)
      this.bottomTicks = this.bottomTicks.filter((_, index) => index % Math.ceil(TEXT / (room + 4)) === 0);
    const texts = this.bottomTicks.map((tick) => tick.lines);
    this.tickDepth = 10 + (this.isTurned ? widest(texts.flat()) : LINE * largest(texts.map((lines) => lines.length)));
    this.bottomTitle = across.title ? wrapped(across.title, this.plotWidth, 3) : [];
    this.bottom = Math.ceil(this.tickDepth + this.bottomTitle.length * LINE + 6);
    this.height = this.top + this.plotHeight + this.bottom;
  }

  // Where a point lies within the plot.
  at(x, y) {
    const [across, up] = this.isSideways ? [y, x] : [x, y];
    const near = (share) => Math.min(100, Math.max(-100, share));
    return {
      x: near(shareOf(this.across, across)) * this.plotWidth,
      y: (1 - near(shareOf(this.up, up))) * this.plotHeight,
    };
  }

  holds(y) {
    return y !== null && Math.abs(shareOf(this.panel.y, y) - 0.5) <= 0.5 + 1e-9;
  }

  clamped(y) {
    const { start, end } = this.panel.y;
    return Math.min(Math.max(start, end), Math.max(Math.min(start, end), y));
  }
}
