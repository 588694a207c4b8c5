// The list of served documents, and of the files that were skipped.

import { counted, element, linkButton, make, show } from "./elements.js";
import { get, service } from "./service.js";
import { openDocument } from "./viewer.js";

const MOST_LISTED = 200; // a folder may hold 100,000

let listing = null;
let listedRevision = null; // set before the list arrives, so that a slow one is not fetched and drawn twice

export async function showDocuments() {
  const { documents, skipped, revision } = service.about;
  const details = element("documents");
  details.hidden = documents + skipped === 0;
  details.querySelector("summary").textContent =
    counted(documents, "served document") + (skipped ? `, ${counted(skipped, "file")} skipped` : "");
  if (!details.open || listedRevision === revision) return;
  listedRevision = revision;
  try {
    const fetched = await (await get("v1/documents")).json();
    if (listedRevision !== revision) return;
    listing = fetched;
    showMatches();
  } catch (error) {
    listedRevision = null;
    show(element("documents-status"), "error", error.message);
  }
}

function showMatches() {
  if (!listing) return;
  const wanted = element("filter").value.trim().toLowerCase();
  const matching = (list) => list.filter(({ name }) => name.toLowerCase().includes(wanted));
  const [documents, skipped] = [matching(listing.documents), matching(listing.skipped)];
  const opener = (place) => linkButton(place.name, (event) => openDocument({}, place, event.currentTarget));
  fill("served-list", documents, opener);
  fill("skipped-list", skipped, ({ reason }) => make("bdi", {}, reason));
  element("skipped-title").hidden = !skipped.length;
  show(element("documents-status"), "done", documents.length + skipped.length ? "" : "No name matches.");
}

function fill(id, list, contentOf) {
  const items = list.slice(0, MOST_LISTED).map((one) => make("li", {}, contentOf(one)));
  const rest = list.length - items.length;
  if (rest) items.push(make("li", { className: "note" }, `and ${rest.toLocaleString("en")} more, which the filter finds`));
  element(id).replaceChildren(...items);
}

element("documents").addEventListener("toggle", showDocuments);
element("filter").addEventListener("input", showMatches);
