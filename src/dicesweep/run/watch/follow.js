// Keeps the page's notices up to date, and reloads it when there is a new report, keeping the reader's place.
// It knows nothing of the report's own markup.
(() => {
  const edition = document.currentScript.dataset.edition;
  const STORE = "dicesweep-place";
  // The page asks again and again. It holds no connection open, as a browser allows one server only six.
  const ASK_EVERY_MS = 150;
  const ASK_SELDOM_MS = 1000;
  const PATIENCE_MS = 10000;
  const all = (selector) => [...document.querySelectorAll(selector)].filter((node) => !node.closest(".watch"));

  // An element is known by the nearest id around it, and its place among its own kind there.
  function addressOf(node) {
    const home = node.closest("[id]") ?? document.body;
    return { id: home.id, tag: node.tagName, index: [...home.getElementsByTagName(node.tagName)].indexOf(node) };
  }

  function at({ id, tag, index }) {
    const home = id ? document.getElementById(id) : document.body;
    return index < 0 ? home : home?.getElementsByTagName(tag)[index];
  }

  // A column is known by its heading, since a new axis moves it along.
  function columnIn(id, heading) {
    const home = id ? document.getElementById(id) : document.body;
    return [...(home?.querySelectorAll("th") ?? [])].findLast((node) => node.textContent === heading);
  }

  function valueOf(control) {
    if (control.options) return [...control.selectedOptions].map((option) => option.value);
    return ["checkbox", "radio"].includes(control.type) ? control.checked : control.value;
  }

  function setValue(control, value) {
    if (control.options) {
      const options = [...control.options];
      if (value.length && !options.some((option) => value.includes(option.value))) return; // it has left the grid
      for (const option of options) option.selected = value.includes(option.value);
    } else {
      control[typeof value === "boolean" ? "checked" : "value"] = value;
    }
    for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
  }

  function place() {
    // The page is held by the last id above the fold, as what lies before it may grow or shrink.
    const anchor = all("body [id]").findLast((node) => node.offsetHeight && node.getBoundingClientRect().top <= 0);
    return {
      window: [scrollX, scrollY],
      anchor: anchor && scrollY ? [anchor.id, anchor.getBoundingClientRect().top] : null,
      details: all("details").map((node) => [addressOf(node), node.open]),
      controls: all("input[id], select[id], textarea[id]").map((node) => [node.id, valueOf(node)]),
      sorted: all("[aria-sort]").map((node) => [addressOf(node).id, node.textContent, node.getAttribute("aria-sort")]),
      focus: document.activeElement?.id,
      boxes: all("body div")
        .filter((node) => node.scrollTop || node.scrollLeft)
        .map((node) => [addressOf(node), node.scrollLeft, node.scrollTop]),
    };
  }

  function restore(kept) {
    for (const [address, open] of kept.details) at(address)?.toggleAttribute("open", open);
    for (const [id, value] of kept.controls) {
      const control = document.getElementById(id);
      if (control && JSON.stringify(valueOf(control)) !== JSON.stringify(value)) setValue(control, value);
    }
    for (const [id, heading, order] of kept.sorted) {
      const column = columnIn(id, heading);
      for (let clicks = 0; column && clicks < 2 && column.getAttribute("aria-sort") !== order; clicks++) {
        (column.querySelector("button") ?? column).click();
      }
    }
    for (const [address, left, top] of kept.boxes) at(address)?.scrollTo(left, top);
    if (kept.focus) document.getElementById(kept.focus)?.focus({ preventScroll: true });
    scrollTo(...kept.window);
    const anchor = kept.anchor && document.getElementById(kept.anchor[0]);
    if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - kept.anchor[1]);
  }

  function reload() {
    sessionStorage.setItem(STORE, JSON.stringify(place()));
    history.scrollRestoration = "manual";
    location.reload();
  }

  // The server has escaped the user's text. A notice that is the same is left alone, so that it can be selected.
  const shown = new Map();
  function show(notices) {
    for (const [id, markup] of Object.entries(notices)) {
      if (shown.get(id) !== markup) document.getElementById(id).innerHTML = markup;
      shown.set(id, markup);
    }
  }

  // The other notices stay. No save is noticed from now on, so no section is known to be the saved file's.
  function showStopped() {
    for (const { id } of document.querySelectorAll(".watch-mark:empty")) show({ [id]: "<span>May be out of date.</span>" });
    show({ "watch-progress": "" });
  }

  async function ask() {
    try {
      return await (await fetch("status", { signal: AbortSignal.timeout(PATIENCE_MS) })).json();
    } catch {
      return null;
    }
  }

  function pause(milliseconds) {
    return new Promise((resume) => {
      document.onvisibilitychange = resume;
      setTimeout(resume, milliseconds);
    });
  }

  async function follow() {
    let wasReading = false;
    for (;;) {
      const status = await ask();
      document.getElementById("watch-stopped").hidden = Boolean(status);
      if (!status) showStopped();
      else if (status.edition !== edition) return reload();
      // Most saves are read at once, and marking every section for that instant would make the page flash.
      else if (wasReading || !status.isReading) show(status.notices);
      wasReading = status?.isReading;
      await pause(status && !document.hidden ? ASK_EVERY_MS : ASK_SELDOM_MS);
    }
  }

  addEventListener("load", () => {
    const kept = sessionStorage.getItem(STORE);
    sessionStorage.removeItem(STORE);
    if (kept) restore(JSON.parse(kept));
    setTimeout(() => (history.scrollRestoration = "auto"));
    follow();
  });
})();
