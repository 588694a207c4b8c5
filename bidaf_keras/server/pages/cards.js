// One answer: its score, its place, the text around it, and where the model looked.

import { element, linkButton, make, quotationBlock, show } from "./elements.js";
import { post, service } from "./service.js";
import { openDocument } from "./viewer.js";

const LEVELS = [
  { from: 0.7, name: "high", verdict: "likely right" },
  { from: 0.4, name: "middle", verdict: "uncertain" },
  { from: 0, name: "low", verdict: "probably wrong" },
];

export function levelOf(answer) {
  return LEVELS.find((level) => Number(answer.score.toFixed(2)) >= level.from);
}

export function card(answer, source, query) {
  const item = element("answer").content.firstElementChild.cloneNode(true);
  const part = (selector) => item.querySelector(selector);
  const level = levelOf(answer);
  item.dataset.level = level.name;
  part(".words").textContent = answer.answer;
  part(".words").classList.toggle("code", answer.quotation.some(({ kind, text }) => kind === "code" && text[1]));
  part(".verdict").textContent = `${answer.score.toFixed(2)}, ${level.verdict}`;
  part(".bar span").style.width = `${100 * answer.score}%`;
  part(".place").append(
    ...fileAndPage(answer).map((text) => make("bdi", {}, text)),
    ...answer.headings.map((text) => make("bdi", { className: "heading" }, text)),
  );
  part(".quotation").append(...answer.quotation.map(quotationBlock));

  part(".also").hidden = !answer.also_in.length;
  for (const place of answer.also_in) {
    const label = [...fileAndPage(place), ...place.headings.slice(-1)].join(" · ") || "another place";
    part(".also").append(linkButton(label, (event) => openDocument(source, place, event.currentTarget)));
  }

  const open = () => openDocument(source, answer, part(".open"));
  part(".open").addEventListener("click", open);
  item.addEventListener("click", ({ target }) => {
    if (!target.closest("button, details") && getSelection().isCollapsed) open(); // selecting words is not choosing
  });

  const attention = part(".attention");
  const { id, version, start, end } = answer;
  attention.hidden = !service.about.has_attention;
  attention.addEventListener("toggle", () => drawAttention(attention, source, { ...query, id, version, start, end }));
  return item;
}

function fileAndPage(place) {
  return [place.name, place.page && `page ${place.page}`].filter(Boolean);
}

async function drawAttention(details, source, query) {
  const status = details.querySelector("[role=status]");
  if (!details.open || ["waiting", "done"].includes(status.dataset.state)) return;
  show(status, "waiting", "Drawing…");
  try {
    const srcdoc = await (await post("page/attention", source, query)).text();
    // An empty sandbox: no script runs in it, and it has an origin of its own.
    details.append(make("iframe", { sandbox: "", title: "The model's attention", srcdoc }));
    show(status, "done");
  } catch (error) {
    show(status, "error", error.message);
  }
}
