// The page's start: the question, where to look, the token and the address.

import { card, levelOf } from "./cards.js";
import { showDocuments } from "./documents.js";
import { counted, element, revealSideways, show } from "./elements.js";
import { get, post, service, useToken } from "./service.js";
import { closeDocument } from "./viewer.js";

const TOP_K = 3;
const SECONDS_BETWEEN_LOOKS = 2; // for changes to the served documents

const status = element("status");
const INVITATION = status.textContent;

let current = new AbortController(); // of the latest question, so that an older reply is never shown
let askedRevision = null; // of the served documents, if the answers in view came from them

async function learnAbout() {
  const isFirst = service.about === null;
  const about = (service.about = await (await get("page/about")).json());
  element("unlock").hidden = true;
  element("served-choice").hidden = about.documents === 0;
  element("served-label").textContent = `In the ${counted(about.documents, "served document").replace(/^1 /, "")}`;
  element("changed").hidden = [null, about.revision].includes(askedRevision);
  if (isFirst && about.documents && !element("text").value && !element("file").files.length) choose("use-served");
  if (!about.documents && element("use-served").checked) choose("use-text");
  showSource();
  showDocuments();
}

async function followChanges() {
  // A service that is away for a moment is no news until someone asks it something.
  if (!document.hidden && element("unlock").hidden) await learnAbout().catch(() => {});
  setTimeout(followChanges, SECONDS_BETWEEN_LOOKS * 1000);
}

function choose(id) {
  element(id).checked = true;
  showSource();
}

function showSource() {
  element("own-text").hidden = !element("use-text").checked;
  element("own-file").hidden = !element("use-file").checked;
}

function filledIn(id, message) {
  if (element(id).value.trim()) return element(id).value;
  element(id).focus();
  throw new Error(message);
}

function chosenSource() {
  if (element("use-text").checked) return { context: filledIn("text", "Paste a text to look in.") };
  if (element("use-served").checked) return {};
  filledIn("file", "Choose a file to look in, or drop one on the page.");
  return { file: element("file").files[0] };
}

async function ask() {
  let signal;
  try {
    if (!service.about) await learnAbout();
    // An empty box is found before anything is cleared.
    const query = { question: filledIn("question", "Type a question first."), top_k: TOP_K };
    const source = chosenSource();
    const isServed = element("use-served").checked;
    putInAddress(isServed ? query.question : null);
    signal = clearAnswers();
    show(status, "waiting", "Reading…");
    const { answers, revision } = await (await post("page/answers", source, query, signal)).json();
    askedRevision = revision;
    element("answers").replaceChildren(...answers.map((answer) => card(answer, source, query)));
    element("answers").querySelectorAll("mark").forEach(revealSideways);
    show(status, answers.length ? "done" : "empty", summary(answers));
  } catch (error) {
    if (!signal?.aborted) show(status, "error", error.message);
  }
}

function clearAnswers() {
  current.abort();
  current = new AbortController();
  askedRevision = null;
  element("changed").hidden = true;
  element("answers").replaceChildren();
  closeDocument();
  return current.signal;
}

function summary(answers) {
  if (!answers.length) return "No answer was found.";
  if (levelOf(answers[0]).name === "low") return "No good answer was found. These words came closest.";
  return answers.length === 1 ? "One answer." : `${answers.length} answers, best first.`;
}

// The question is in the fragment, which a browser never sends, so no proxy's log gets it.
function questionInAddress() {
  return new URLSearchParams(location.hash.slice(1)).get("q");
}

function putInAddress(question) {
  if (question === questionInAddress()) return;
  const fragment = question === null ? "" : `#${new URLSearchParams({ q: question })}`;
  history.pushState(null, "", location.pathname + location.search + fragment);
}

function askFromAddress() {
  const question = questionInAddress();
  if (!question || !service.about?.documents) return false;
  element("question").value = question;
  choose("use-served");
  ask();
  return true;
}

function takeFile(files) {
  if (files.length > 1) return show(status, "error", "Drop one file at a time.");
  element("file").files = files;
  choose("use-file");
  if (element("question").value.trim()) return ask();
  show(status, "empty", `Ask a question about ${files[0].name}.`);
  element("question").focus();
}

element("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
element("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element("ask").requestSubmit();
});
element("sources").addEventListener("change", showSource);
element("unlock").addEventListener("submit", async (event) => {
  event.preventDefault();
  useToken(element("token").value);
  try {
    await learnAbout();
    for (const old of document.querySelectorAll("[data-state=error]")) show(old, "empty");
    show(status, "empty", "Unlocked. Ask a question.");
    element("question").focus();
    if (!element("answers").children.length) askFromAddress();
  } catch (error) {
    show(status, "error", error.message);
  }
});
window.addEventListener("popstate", () => {
  if (askFromAddress()) return;
  clearAnswers();
  show(status, "empty", INVITATION);
});
window.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
window.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return; // dragged words go into the box as usual
  event.preventDefault();
  takeFile(event.dataTransfer.files);
});

learnAbout().then(askFromAddress, (error) => show(status, "error", error.message));
setTimeout(followChanges, SECONDS_BETWEEN_LOOKS * 1000);
