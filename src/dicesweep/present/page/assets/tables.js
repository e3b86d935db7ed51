// The tables: a filter for each axis, sorting, a pivot, and a copy for print. Codes sort as their full values do.

const PAGE_SIZES = [25, 100, 1000, 10000];
const MOST_OPTIONS = 1000; // an axis with more values is filtered by typing one
const MOST_ACROSS = 200;
const MOST_COLUMNS_ON_A_PHONE = 4; // past this, each row is set out as a paragraph
const PRINTED_LETTERS = 96; // across a page
const PRINTED_HEADING_LETTERS = 20; // a longer name of a row is wrapped

// Undoes `_packed` in rows.py: each entry is a step from the code before, or a step and how often it is taken.
function unpacked(steps, count) {
  const codes = new Int32Array(count);
  let [row, code] = [0, 0];
  for (const entry of steps) {
    const [step, times] = Array.isArray(entry) ? entry : [entry, 1];
    for (let taken = 0; taken < times; taken++) codes[row++] = code += step;
  }
  return codes;
}

// A typed value matches whatever its commas and the order of its dice.
function asTyped(text) {
  return text.replaceAll("−", "-").replace(/,(?=\d{3}\b)/g, "").toLowerCase().split(/[\s,]+/).filter(Boolean).sort().join();
}

class NumbersTable {
  constructor(home) {
    const table = dataIn(home);
    const columns = table.columns.map((column) => ({ ...column, codes: unpacked(column.codes, table.rows) }));
    this.home = home;
    this.total = table.total;
    this.isPolicy = table.name === "policy";
    this.rows = range(table.rows);
    this.isWhole = table.rows === table.total; // a part is never sorted or filtered as if it were the whole
    this.axes = columns.filter((column) => column.is_axis);
    this.numbers = columns.filter((column) => !column.is_axis);
    this.sort = null;
    this.head = element("thead");
    this.body = element("tbody");
    this.status = element("p", { class: "status", role: "status" });
    this.controls = element("div", { class: "controls" });
    this.addControls();
    this.box = element("div", { class: "scroll", tabindex: "0" }, element("table", {}, this.head, this.body));
    home.append(this.controls, this.box, element("div", { class: "under" }, this.status, this.pageSize?.parentNode));
    home.addEventListener("input", (event) => this.arrange(event.target === this.pageSize));
    addEventListener("beforeprint", () => home.open && this.addPrintedCopy());
    addEventListener("afterprint", () => this.printed?.remove());
    this.arrange();
  }

  // Ids and values are names, not places, so that they still hold after the config is edited.
  control(name, label, options) {
    // After Back, a browser would put the old choices in the controls, and tell the table nothing.
    const attributes = { id: `${this.home.id}-${name}`, autocomplete: "off" };
    const field = options
      ? element(
          "select",
          attributes,
          options.map(([value, text]) => new Option(text, value)),
        )
      : element("input", { ...attributes, placeholder: "all", size: 8 });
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
    const rows = this.matching(set);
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

  // In a policy, a blank means that the choice does not depend on that name, so it suits any value.
  matching(filters) {
    const wanted = filters.map(({ axis, field }) => {
      const [exact, typed] = [axis.texts.indexOf(field.value), asTyped(field.value)];
      return { ...axis, code: exact >= 0 ? exact : axis.texts.findIndex((text) => asTyped(text) === typed) };
    });
    if (wanted.some(({ code }) => code < 0)) return [];
    const rows = this.rows.filter((row) =>
      wanted.every(({ codes, code, blank_is_any }) => codes[row] === code || (blank_is_any && codes[row] < 0)),
    );
    // A choice that depends on none of what was asked about is beside the point, unless there is no other.
    const seen = wanted.filter((axis) => axis.blank_is_any);
    const telling = rows.filter((row) => seen.some(({ codes }) => codes[row] >= 0));
    return telling.length ? telling : rows;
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
    this.acrossHeading = across?.heading;
    this.headings = this.columns.map((column, place) => {
      const label = element(this.isWhole ? "button" : "span", {}, column.heading);
      if (this.isWhole) label.addEventListener("click", () => this.sortBy(place));
      return element("th", { scope: "col", class: this.classesOf(column) }, label);
    });
    this.head.replaceChildren(...this.headRows(this.columns, this.headings));
    const onAPhone = this.columns.filter((column) => !column.isMinor);
    const isCrowded = this.isPolicy || onAPhone.length > MOST_COLUMNS_ON_A_PHONE;
    this.head.parentNode.className = across ? "pivot" : isCrowded ? "crowded" : "";
  }

  headRows(columns, headings) {
    const down = columns.filter((column) => column.is_axis).length;
    const over = this.acrossHeading && [
      down && element("td", { colspan: down }),
      element("th", { class: "across", scope: "colgroup", colspan: columns.length - down }, this.acrossHeading),
    ];
    return [over, headings].filter(Boolean).map((cells) => element("tr", {}, cells));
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
    this.shown = this.sorted().slice(0, Number(this.pageSize?.value || Infinity));
    this.body.replaceChildren(this.bodyRows(this.columns));
    const all = this.isWhole ? this.lines.length : this.total;
    const part = `The first ${this.shown.length.toLocaleString("en")} of ${counted(all, "row")}; the rest are left out.`;
    const none = this.isPolicy ? "That situation cannot arise, or has no choice to make." : "No row matches.";
    const count = !all ? none : this.shown.length < all ? part : this.account && `${counted(all, "row")}.`;
    this.status.textContent = (count + this.account).trim();
  }

  bodyRows(columns) {
    const cell = (column, line) =>
      element("td", { class: this.classesOf(column), "data-heading": column.heading }, column.texts[column.code(line)]);
    const rows = document.createDocumentFragment();
    for (const line of this.shown)
      rows.append(
        element(
          "tr",
          {},
          columns.map((column) => cell(column, line)),
        ),
      );
    return rows;
  }

  // Paper cannot scroll, so a wide table is dealt into several, each with the columns that name its rows.
  addPrintedCopy() {
    const lettersIn = (column) => {
      const texts = [...column.heading.split(" "), ...this.shown.map((line) => column.texts[column.code(line)] ?? "")];
      const longest = texts.reduce((most, text) => Math.max(most, text.length), 0);
      return 2 + (column.is_number ? longest : Math.min(longest, PRINTED_HEADING_LETTERS));
    };
    const names = this.columns.filter((column) => column.is_axis);
    const room = names.reduce((left, column) => left - lettersIn(column), PRINTED_LETTERS);
    const parts = [[]];
    let used = 0;
    for (const column of this.columns.filter((column) => !column.is_axis)) {
      const letters = lettersIn(column);
      if (used && used + letters > room) {
        parts.push([]);
        used = 0;
      }
      parts.at(-1).push(column);
      used += letters;
    }
    this.printed?.remove();
    this.printed = element(
      "div",
      { class: "printed" },
      parts.map((part) => this.plainTable([...names, ...part])),
    );
    this.box.before(this.printed);
  }

  // Its headings are text, as a button is not painted again on a table's second page.
  plainTable(columns) {
    const headings = columns.map((column) => element("th", { class: this.classesOf(column) }, column.heading));
    const head = element("thead", {}, this.headRows(columns, headings));
    return element("table", {}, head, element("tbody", {}, this.bodyRows(columns)));
  }
}

for (const home of document.querySelectorAll("details.numbers")) new NumbersTable(home);
