// Users' text reaches the page only as text nodes, so it is never read as markup.

export const element = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function linkButton(label, onclick) {
  return make("button", { type: "button", className: "link", onclick }, make("bdi", {}, label));
}

export function show(status, state, message = "") {
  status.dataset.state = state;
  status.textContent = message;
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function quotationBlock({ kind, text, rows }) {
  if (kind === "gap") return make("p", { className: "gap", ariaLabel: "Text is left out here" }, "⋯");
  if (kind === "table") return make("div", { className: "scroll" }, make("table", {}, ...rows.map(tableRow)));
  return make(kind === "code" ? "pre" : "p", { className: kind, dir: "auto" }, ...marked(text));
}

// A table or a line of code may be wider than its box.
export function revealSideways(mark) {
  const box = mark.closest(".scroll, pre");
  if (!box) return;
  const [inner, outer] = [mark.getBoundingClientRect(), box.getBoundingClientRect()];
  if (inner.right > outer.right) box.scrollLeft += Math.min(inner.right - outer.right + 20, inner.left - outer.left);
}

function tableRow({ cells, is_header }) {
  const cell = ({ text, columns }) => make(is_header ? "th" : "td", { colSpan: columns, dir: "auto" }, ...marked(text));
  return make("tr", {}, ...cells.map(cell));
}

function marked([before, words, after]) {
  return words ? [before, make("mark", {}, words), after] : [before];
}
