// The charts are already drawn. This gives any point's value on hover, tap or key, lists the values, and saves a copy.

const SAVED_SCALE = 2; // pixels of a saved PNG to a unit of its drawing

class ChartReader {
  constructor(home) {
    this.home = home;
    Object.assign(this, dataIn(home));
    this.current = null;
    const tools = element(
      "div",
      { class: "tools" },
      this.saver("PNG", () => this.asPng()),
      this.saver("SVG", () => this.asSvg().address),
    );
    home.parentNode.append(tools);
    if (!this.readings.length) return;
    this.ring = home.appendChild(element("i", { class: "ring", hidden: true }));
    this.tip = home.appendChild(element("div", { class: "tip", role: "status" }));
    home.parentNode.append(this.valuesList());
    this.listen();
  }

  // The style sheet shows one of the layouts, by the width of the screen.
  get shown() {
    const picture = [...this.home.querySelectorAll(".picture")].find((node) => node.offsetHeight);
    return { svg: picture.firstElementChild, ...this.layouts[picture.dataset.layout] };
  }

  listen() {
    const { home } = this;
    home.tabIndex = 0;
    home.setAttribute("role", "application");
    home.setAttribute("aria-label", "The arrow keys read this chart's values");
    const point = (event) => this.read(this.nearest(event));
    home.addEventListener("pointermove", point);
    home.addEventListener("pointerdown", point);
    home.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.read(null));
    home.addEventListener("focus", () => this.read(this.current ?? 0));
    home.addEventListener("blur", () => this.read(null));
    home.addEventListener("keydown", (event) => this.onKey(event));
  }

  // The nearest point of the nearest panel. A bar is pointed at anywhere along its length.
  nearest(event) {
    const { svg, points, panels, isSideways } = this.shown;
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const outside = panels.map(
      ([left, top, width, height]) =>
        Math.max(0, left - at.x, at.x - left - width) + Math.max(0, top - at.y, at.y - top - height),
    );
    const [across, down] = !this.hasBars ? [1, 1] : isSideways ? [0.001, 1] : [1, 0.001];
    const distances = points.map(
      ([x, y, panel]) => 10000 * outside[panel] + across * Math.abs(x - at.x) + down * Math.abs(y - at.y),
    );
    return distances.reduce((best, distance, index) => (distance < distances[best] ? index : best), 0);
  }

  // Left and right go through every value in turn. Up and down move to the next one above or below.
  onKey(event) {
    const [now, last] = [this.current ?? 0, this.readings.length - 1];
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
    this.ring.scrollIntoView({ block: "nearest" });
  }

  neighbour(index, way) {
    const { points, isSideways } = this.shown;
    const [x, y] = points[index];
    const beyond = points.filter((other) => way * (other[1] - y) > 0 && (isSideways || other[0] === x));
    return beyond.length ? points.indexOf(beyond.sort((a, b) => way * (a[1] - b[1]))[0]) : index;
  }

  read(index) {
    this.current = index;
    this.ring.hidden = index === null;
    if (index === null) return this.tip.replaceChildren();
    const [name, value] = this.readings[index];
    this.tip.replaceChildren(element("b", {}, value), " ", name);
    const { svg, points } = this.shown;
    const at = new DOMPoint(...points[index].slice(0, 2)).matrixTransform(svg.getScreenCTM());
    const box = this.home.getBoundingClientRect();
    const across = `${(100 * (at.x - box.left)) / box.width}%`;
    for (const node of [this.ring, this.tip]) Object.assign(node.style, { left: across, top: `${at.y - box.top}px` });
    // Shifted by its own share, the tip never leaves the chart.
    this.tip.style.translate = `-${across} calc(-100% - 14px)`;
  }

  // The list is filled in when it is first opened.
  valuesList() {
    const details = element("details", { class: "values" }, element("summary", {}, "This chart’s values as text"));
    const row = ([name, value]) => element("tr", {}, element("td", {}, name), element("td", { class: "number" }, value));
    const fill = () => details.append(element("table", {}, element("tbody", {}, this.readings.map(row))));
    details.addEventListener("toggle", fill, { once: true });
    return details;
  }

  saver(kind, address) {
    const button = element("button", { type: "button" }, `Save as ${kind}`);
    const download = `${this.home.dataset.stem}.${kind.toLowerCase()}`;
    button.addEventListener("click", async () => element("a", { download, href: await address() }).click());
    return button;
  }

  // Away from the page's style sheet, the wide drawing shows its title and caption, and is light.
  asSvg() {
    const svg = this.home.querySelector(".wide > svg").cloneNode(true);
    const [, , width, height] = svg.dataset.whole.split(" ").map(Number);
    for (const [name, value] of Object.entries({ viewBox: svg.dataset.whole, width, height }))
      svg.setAttribute(name, value);
    const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
    return { address: URL.createObjectURL(file), width, height };
  }

  async asPng() {
    const { address, width, height } = this.asSvg();
    const image = element("img", { src: address });
    await image.decode();
    const canvas = element("canvas", { width: Math.floor(SAVED_SCALE * width), height: Math.floor(SAVED_SCALE * height) });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return URL.createObjectURL(await new Promise((done) => canvas.toBlob(done)));
  }
}

for (const home of document.querySelectorAll(".chart")) new ChartReader(home);
