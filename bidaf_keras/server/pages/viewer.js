// A document, opened at an answer. It is fetched a part at a time.

import { element, make, quotationBlock, revealSideways, show } from "./elements.js";
import { get, post } from "./service.js";

const SECONDS_TO_KEEP_A_FILE = 600; // a browser may fetch a PDF again as it is read

let open = null;

export async function openDocument(source, place, opener) {
  closeDocument();
  const viewed = (open = { source, place, opener, stop: new AbortController() });
  opener.closest("#answers > li")?.setAttribute("aria-current", "true");
  element("viewer-name").textContent = place.name ?? "The text";
  element("open-pdf").textContent = place.page ? `Open the PDF at page ${place.page}` : "Open the PDF";
  element("viewer-text").replaceChildren();
  for (const id of ["open-pdf", "download", "before", "after"]) element(id).hidden = true;
  element("viewer").hidden = false;

  const part = await fetchPart(viewed, { start: place.start, end: place.end });
  if (part) {
    Object.assign(viewed, { start: part.start, end: part.end, length: part.length, version: part.version });
    element("viewer-text").append(...part.blocks.map(quotationBlock));
    element("download").hidden = !part.has_original;
    element("open-pdf").hidden = !(part.has_original || source.file) || !/\.pdf(\.gz)?$/i.test(place.name);
    showEnds(viewed);
  }
  if (viewed !== open) return;
  const scroll = element("viewer-scroll");
  const mark = scroll.querySelector("mark");
  scroll.scrollTop = 0;
  if (mark) {
    revealSideways(mark);
    scroll.scrollTop = mark.getBoundingClientRect().top - scroll.getBoundingClientRect().top - scroll.clientHeight / 3;
  }
  if (getComputedStyle(element("viewer")).position !== "sticky") element("viewer").scrollIntoView();
  scroll.focus({ preventScroll: true });
}

export function closeDocument() {
  open?.stop.abort();
  open = null;
  element("viewer").hidden = true;
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
}

async function fetchPart(viewed, fields) {
  const { source, place, stop } = viewed;
  const version = viewed.version ?? place.version;
  viewed.isFetching = true;
  show(element("viewer-status"), "waiting", "Opening…");
  try {
    const part = await (await post("page/text", source, { id: place.id, version, ...fields }, stop.signal)).json();
    show(element("viewer-status"), "done");
    return viewed === open ? part : null;
  } catch (error) {
    if (viewed === open) show(element("viewer-status"), "error", error.message);
    return null;
  } finally {
    viewed.isFetching = false;
  }
}

async function readOn(direction) {
  const viewed = open;
  if (viewed.isFetching) return;
  const edge = direction === "before" ? viewed.start : viewed.end;
  const part = await fetchPart(viewed, { start: edge, end: edge, direction });
  if (!part) return;
  const [scroll, text] = [element("viewer-scroll"), element("viewer-text")];
  const [top, height] = [scroll.scrollTop, scroll.scrollHeight];
  text[direction === "before" ? "prepend" : "append"](...part.blocks.map(quotationBlock));
  viewed.start = Math.min(viewed.start, part.start);
  viewed.end = Math.max(viewed.end, part.end);
  showEnds(viewed);
  scroll.scrollTop = direction === "before" ? top + scroll.scrollHeight - height : top; // what was in view stays there
  scroll.focus({ preventScroll: true });
}

function showEnds(viewed) {
  element("before").hidden = viewed.start === 0;
  element("after").hidden = viewed.end === viewed.length;
}

// A blob has this page's origin, so its type is set here, to one that no browser runs as a page.
async function addressOfOriginal({ source, place }, type) {
  const bytes = source.file ? await unpacked(source.file) : await (await get(`page/original?id=${place.id}`)).blob();
  const address = URL.createObjectURL(new Blob([bytes], { type }));
  setTimeout(() => URL.revokeObjectURL(address), SECONDS_TO_KEEP_A_FILE * 1000);
  return address;
}

// As the service does with its own files, since no browser shows a .pdf.gz.
async function unpacked(file) {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const isGzip = first === 0x1f && second === 0x8b;
  return isGzip ? new Response(file.stream().pipeThrough(new DecompressionStream("gzip"))).blob() : file;
}

async function download() {
  const name = open.place.name.split("/").pop().replace(/\.gz$/, "");
  try {
    make("a", { href: await addressOfOriginal(open, "application/octet-stream"), download: name }).click();
  } catch (error) {
    show(element("viewer-status"), "error", error.message);
  }
}

async function openPdf() {
  const tab = window.open(); // now, since a browser allows it only right after a click
  const page = open.place.page ?? 1;
  try {
    if (!tab) throw new Error("The browser did not let a new tab open.");
    tab.opener = null;
    tab.location = `${await addressOfOriginal(open, "application/pdf")}#page=${page}`;
  } catch (error) {
    tab?.close();
    show(element("viewer-status"), "error", error.message);
  }
}

function closeAndGoBack() {
  const { opener } = open;
  closeDocument();
  opener.focus();
}

element("before").addEventListener("click", () => readOn("before"));
element("after").addEventListener("click", () => readOn("after"));
element("download").addEventListener("click", download);
element("open-pdf").addEventListener("click", openPdf);
element("close").addEventListener("click", closeAndGoBack);
element("viewer").addEventListener("keydown", (event) => event.key === "Escape" && closeAndGoBack());
