// Enlarges a plot on a phone.
document.addEventListener("click", (event) => event.target.closest("figure")?.classList.toggle("enlarged"));

// Sorts a table by the clicked column. Numbers sort by their full value, not by their rounded text.
document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (!heading) return;
  const body = heading.closest("table").tBodies[0];
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const compare = (a, b) =>
    a.dataset.n && b.dataset.n
      ? a.dataset.n - b.dataset.n
      : a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
  const column = heading.cellIndex;
  body.append(...[...body.rows].sort((a, b) => direction * compare(a.cells[column], b.cells[column])));
});
