// The tables: a filter for each axis, sorting, and a pivot. A column's codes sort as its full values do.

const PAGE_SIZES = [25, 100, 1000, 10000];
const MOST_OPTIONS = 1000; // an axis with more values is filtered by typing one
const MOST_ACROSS = 200;

class NumbersTable {
  constructor(home) {
    const table = dataIn(home);
    this.home = home;
    this.total = table.total;
    this.rows = range(table.rows);
    this.isWhole = table.rows === table.total; // a part is never sorted or filtered as if it were the whole
    this.axes = table.columns.filter((column) => column.is_axis);
    this.numbers = table.columns.filter((column) => !column.is_axis);
    this.sort = null;
    this.head = element("thead");
    this.body = element("tbody");
    this.status = element("p", { class: "status", role: "status" });
    this.controls = element("div", { class: "controls" });
    this.addControls();
    const box = element("div", { class: "scroll", tabindex: "0" }, element("table", {}, this.head, this.body));
    home.append(this.controls, box, element("div", { class: "under" }, this.status, this.pageSize?.parentNode));
    home.addEventListener("input", (event) => this.arrange(event.target === this.pageSize));
    this.arrange();
  }

  // Ids and values are names, not places, so that they still hold after the config is edited.
  control(name, label, options) {
    const id = `${this.home.id}-${name}`;
    const field = options
      ? element(
          "select",
          { id },
          options.map(([value, text]) => new Option(text, value)),
        )
      : element("input", { id, placeholder: "all", size: 8 });
    this.controls.append(element("label", {}, element("span", {}, label), field));
    return field;
  }

  addControls() {
    const named = (columns) => columns.map((column) => [column.name, column.heading]);
    const varying = this.isWhole && this.rows.length > 6 ? this.axes.filter((axis) => axis.texts.length > 1) : [];
    this.filters = varying.map((axis) => {
      const options = axis.texts.length <= MOST_OPTIONS && [["", "all"], ...axis.texts.map((text) => [text, text])];
      return { axis, field: this.control(`only-${axis.name}`, axis.heading, options) };
    });
    if (varying.length > 1) {
      const narrow = varying.filter((axis) => axis.texts.length <= MOST_ACROSS);
      this.across = this.control("across", "Pivot: across", [["", "no pivot"], ...named(narrow)]);
      this.down = this.control("down", "Down", [["", "the rest"], ...named(varying)]);
    }
    if (this.numbers.length > 1) this.show = this.control("show", "Show", [["", "the usual"], ...named(this.numbers)]);
    if (this.rows.length > 40) {
      const sizes = PAGE_SIZES.filter((size) => size < this.rows.length).map((size) => [
        size,
        size.toLocaleString("en"),
      ]);
      this.pageSize = this.control("rows", "Rows", [...sizes, ["", "all"]]);
    }
  }

  // Works out the view: its columns, each with a code for any line, and its lines.
  arrange(keepSort) {
    const set = this.filters.filter(({ field }) => field.value.trim());
    const plain = (text) => text.replace("−", "-").replaceAll(",", "").trim();
    const wanted = set.map(({ axis, field }) => {
      const exact = axis.texts.indexOf(field.value);
      return [axis, exact >= 0 ? exact : axis.texts.findIndex((text) => plain(text) === plain(field.value))];
    });
    const rows = this.rows.filter((row) => wanted.every(([axis, code]) => code >= 0 && axis.codes[row] === code));
    const free = this.axes.filter((axis) => !set.some((filter) => filter.axis === axis));
    const across = this.axes.find((axis) => axis.name === this.across?.value);
    const chosen = this.numbers.find((column) => column.name === this.show?.value);
    if (this.down) this.down.parentNode.hidden = !across;
    const view = across ? this.pivot(rows, free, across, chosen ?? this.numbers[0]) : this.list(rows, free, chosen);
    Object.assign(this, view);
    const kept = set.map(({ axis, field }) => `${axis.heading}: ${field.value}`).join("; ");
    this.account = set.length ? ` Filtered from ${counted(this.total, "row")} to ${kept}.` : "";
    if (across) this.account += ` The figures are “${(chosen ?? this.numbers[0])?.heading}”.`;
    if (!keepSort) this.sort = null;
    this.writeHead(across);
    this.writeBody();
  }

  list(rows, axes, chosen) {
    const columns = [...axes, ...(chosen ? [chosen] : this.numbers)].map((column) => ({
      ...column,
      isMinor: !column.is_axis && column !== (chosen ?? this.numbers[0]),
      code: (row) => column.codes[row],
    }));
    return { columns, lines: rows };
  }

  // Axes that are neither across nor filtered stay as row headings, so no two rows fall on one square.
  pivot(rows, axes, across, figure) {
    const isDown = (axis) => axis.name === this.down.value;
    const down = axes.filter((axis) => axis !== across).sort((a, b) => isDown(b) - isDown(a));
    const lines = new Map();
    for (const row of rows) {
      const key = down.map((axis) => axis.codes[row]).join();
      if (!lines.has(key)) lines.set(key, { row, squares: new Map() });
      lines.get(key).squares.set(across.codes[row], row);
    }
    const headings = down.map((axis) => ({ ...axis, code: (line) => axis.codes[line.row] }));
    const levels = [...new Set(rows.map((row) => across.codes[row]))].sort((a, b) => a - b);
    const figures = levels.map((level) => ({
      heading: across.texts[level],
      texts: figure?.texts ?? [],
      is_number: true,
      code: (line) => figure?.codes[line.squares.get(level)] ?? -1,
    }));
    const inOrder = (a, b) => headings.reduce((order, { code }) => order || code(a) - code(b), 0);
    return { columns: [...headings, ...figures], lines: [...lines.values()].sort(inOrder) };
  }

  classesOf(column) {
    return [column.is_number && "number", column.is_axis && "axis", column.isMinor && "minor"]
      .filter(Boolean)
      .join(" ");
  }

  writeHead(across) {
    this.headings = this.columns.map((column, place) => {
      const label = element(this.isWhole ? "button" : "span", {}, column.heading);
      if (this.isWhole) label.addEventListener("click", () => this.sortBy(place));
      return element("th", { scope: "col", class: this.classesOf(column) }, label);
    });
    const down = this.columns.filter((column) => column.is_axis).length;
    const over = across && [
      down && element("td", { colspan: down }),
      element("th", { class: "across", scope: "colgroup", colspan: this.columns.length - down }, across.heading),
    ];
    this.head.replaceChildren(...[over, this.headings].filter(Boolean).map((cells) => element("tr", {}, cells)));
    this.head.parentNode.classList.toggle("pivot", Boolean(across));
  }

  sortBy(place) {
    this.sort = { place, way: this.sort?.place === place ? -this.sort.way : 1 };
    this.writeBody();
  }

  sorted() {
    if (!this.sort) return this.lines;
    const { code } = this.columns[this.sort.place];
    return [...this.lines].sort((a, b) => (code(a) < 0) - (code(b) < 0) || this.sort.way * (code(a) - code(b)));
  }

  writeBody() {
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.headings[this.sort?.place]?.setAttribute("aria-sort", this.sort.way > 0 ? "ascending" : "descending");
    const shown = this.sorted().slice(0, Number(this.pageSize?.value || Infinity));
    const cell = (column, line) => element("td", { class: this.classesOf(column) }, column.texts[column.code(line)]);
    const rows = document.createDocumentFragment();
    for (const line of shown)
      rows.append(
        element(
          "tr",
          {},
          this.columns.map((column) => cell(column, line)),
        ),
      );
    this.body.replaceChildren(rows);
    const all = this.isWhole ? this.lines.length : this.total;
    const part = `The first ${shown.length.toLocaleString("en")} of ${counted(all, "row")}; the rest are left out.`;
    this.status.textContent = (
      (shown.length < all ? part : this.account && `${counted(all, "row")}.`) + this.account
    ).trim();
  }
}

for (const home of document.querySelectorAll("details.numbers")) new NumbersTable(home);
