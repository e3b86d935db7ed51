// Helpers for the other scripts, which share one scope.

// Text goes in as text, never as markup.
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function dataIn(node) {
  return JSON.parse(node.querySelector(":scope > script").textContent);
}

function range(count) {
  return Array.from({ length: count }, (_, index) => index);
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
