// Users' text reaches the page only through textContent, so it is never read as markup.

const TOP_K = 3;
const SECONDS_TO_WAIT = 60;
const LEVELS = [
  { from: 0.7, name: "high", verdict: "likely right" },
  { from: 0.4, name: "middle", verdict: "uncertain" },
  { from: 0, name: "low", verdict: "probably wrong" },
];
// The attention view is made to fill a window, and here it may have less than a phone's width.
const FRAME_STYLE = "body { padding: 0 } .pair { grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)) }";

const element = (id) => document.getElementById(id);

let about = null; // what the service offers, once it has said so
let shownQuery = null;
let current = new AbortController(); // of the latest question, so that an older reply is never shown

async function call(path, query, signal) {
  const token = element("token").value.trim();
  if (/[^!-~]/.test(token)) throw locked("The token is wrong.");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (query) headers["Content-Type"] = "application/json";

  let response, body;
  try {
    const deadline = AbortSignal.timeout(SECONDS_TO_WAIT * 1000);
    response = await fetch(path, {
      method: query ? "POST" : "GET",
      body: query && JSON.stringify(query),
      headers,
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    body = await response.text();
  } catch {
    throw new Error("The service did not reply. Is it still running?");
  }
  if (response.status === 401) throw locked(token ? "The token is wrong." : "This service needs a token.");
  if (!response.ok) {
    // A proxy in between may give an error page of its own.
    const isOurs = response.headers.get("Content-Type") === "application/json";
    throw new Error((isOurs && JSON.parse(body).error) || `The service replied with status ${response.status}.`);
  }
  return body;
}

function locked(message) {
  element("unlock").hidden = false;
  element("token").focus();
  element("token").select();
  return new Error(message);
}

function show(id, state, message) {
  element(id).dataset.state = state;
  element(id).textContent = message;
}

async function learnAbout() {
  const isFirst = about === null;
  about = JSON.parse(await call("page/about"));
  element("unlock").hidden = true;
  element("sources").hidden = about.documents === 0;
  const count = about.documents === 1 ? "served document" : `${about.documents.toLocaleString("en")} served documents`;
  element("served-label").textContent = `In the ${count}`;
  if (isFirst) element(about.documents && !element("text").value ? "use-served" : "use-text").checked = true;
  showSource();
}

function showSource() {
  element("own-text").hidden = element("use-served").checked;
}

function filledIn(id, message) {
  if (element(id).value.trim()) return element(id).value;
  element(id).focus();
  throw new Error(message);
}

async function ask() {
  current.abort();
  current = new AbortController();
  const signal = current.signal;
  element("answers").replaceChildren();
  Object.assign(element("attention"), { hidden: true, open: false });
  show("status", "waiting", "Reading…");
  try {
    if (!about) await learnAbout();
    const query = { question: filledIn("question", "Type a question first."), top_k: TOP_K };
    if (element("use-text").checked) query.context = filledIn("text", "Paste a text to look in.");
    const { answers } = JSON.parse(await call("page/answers", query, signal));
    shownQuery = query;
    element("answers").replaceChildren(...answers.map(card));
    element("attention").hidden = !about.has_attention || !answers.length;
    element("attention-view").hidden = true;
    show("status", answers.length ? "done" : "empty", summary(answers));
  } catch (error) {
    if (!signal.aborted) show("status", "error", error.message);
  }
}

function levelOf(answer) {
  return LEVELS.find((level) => Number(answer.score.toFixed(2)) >= level.from);
}

function summary(answers) {
  if (!answers.length) return "No answer was found.";
  if (levelOf(answers[0]).name === "low") return "No good answer was found. These words came closest.";
  return answers.length === 1 ? "One answer." : `${answers.length} answers, best first.`;
}

function card(answer) {
  const item = element("answer").content.firstElementChild.cloneNode(true);
  const part = (selector) => item.querySelector(selector);
  const level = levelOf(answer);
  item.dataset.level = level.name;
  part(".words").textContent = part("mark").textContent = answer.marked;
  part(".before").textContent = answer.before;
  part(".after").textContent = answer.after;
  part(".verdict").textContent = `${answer.score.toFixed(2)}, ${level.verdict}`;
  part(".bar span").style.width = `${100 * answer.score}%`;
  const others = new Set(answer.also_in.map((place) => place.source).filter((name) => name && name !== answer.source));
  const alsoIn = others.size && `also in ${[...others].join(", ")}`;
  for (const text of [answer.source, answer.page && `page ${answer.page}`, answer.heading, alsoIn].filter(Boolean)) {
    part(".place").appendChild(document.createElement("bdi")).textContent = text;
  }
  return item;
}

async function showAttention() {
  const frame = element("attention-view");
  const signal = current.signal;
  if (!element("attention").open || !frame.hidden) return;
  show("attention-status", "waiting", "Drawing…");
  try {
    frame.srcdoc = await call("page/attention", shownQuery, signal);
    frame.hidden = false;
    show("attention-status", "done", "");
  } catch (error) {
    if (!signal.aborted) show("attention-status", "error", error.message);
  }
}

function fitAttention() {
  const frame = element("attention-view");
  frame.style.height = `${(frame.contentDocument.documentElement?.offsetHeight ?? 0) + 4}px`;
}

element("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
element("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element("ask").requestSubmit();
});
element("unlock").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await learnAbout();
    show("status", "empty", "Unlocked. Ask a question.");
    element("question").focus();
  } catch (error) {
    show("status", "error", error.message);
  }
});
element("sources").addEventListener("change", showSource);
element("attention").addEventListener("toggle", showAttention);
element("attention-view").addEventListener("load", ({ target }) => {
  const inside = target.contentDocument;
  inside.head.appendChild(inside.createElement("style")).textContent = FRAME_STYLE;
  fitAttention();
});
window.addEventListener("resize", fitAttention);

learnAbout().catch((error) => show("status", "error", error.message));
