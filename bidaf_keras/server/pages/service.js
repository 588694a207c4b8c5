// Calls to the service. A source is {} for the served documents, or {context} for a text, or {file}.

import { element } from "./elements.js";

const SECONDS_TO_WAIT = 60;

export const service = { about: null }; // what it offers, once it has said so

// The token lasts as long as the tab, so that a reload does not ask for it again.
let token = sessionStorage.getItem("token") ?? "";

export function useToken(typed) {
  token = typed.trim();
  sessionStorage.setItem("token", token);
}

export async function get(path, signal) {
  return call(path, { signal });
}

export async function post(path, source, fields, signal) {
  const { context, file } = source;
  const json = JSON.stringify({ ...fields, context, file: file?.name });
  const body = new Blob(file ? [json, "\n", file] : [json]);
  const limit = service.about.max_bytes;
  if (body.size > limit) {
    throw new Error(`The ${file ? "file" : "text"} is ${size(body.size, Math.ceil)}, and this service takes up to ${size(limit, Math.floor)}.`);
  }
  if (file) await checkReadable(file);
  const deadline = AbortSignal.timeout(SECONDS_TO_WAIT * 1000);
  return call(path, { method: "POST", body, signal: signal ? AbortSignal.any([signal, deadline]) : deadline });
}

// A browser will not send a folder, or a file that was saved again after it was chosen.
async function checkReadable(file) {
  try {
    await file.arrayBuffer();
  } catch {
    throw new Error(`${file.name} cannot be read. If it is a file that has changed, choose it again.`);
  }
}

async function call(path, options) {
  if (/[^!-~]/.test(token)) throw locked("The token is wrong.");
  let response;
  try {
    response = await fetch(path, { ...options, headers: token ? { Authorization: `Bearer ${token}` } : {} });
  } catch {
    throw new Error("The service did not reply. Is it still running?");
  }
  if (response.ok) return response;
  if (response.status === 401) throw locked(token ? "The token is wrong." : "This service needs a token.");
  if (response.status === 408) throw new Error("The text took too long to send.");
  // A proxy in between may give an error page of its own.
  const cause = response.headers.get("Content-Type") === "application/json" && (await response.json()).error;
  if (!cause && response.status === 413) throw new Error("The text is too large for this service.");
  if (!cause) throw new Error(`The service replied with status ${response.status}.`);
  throw new Error(cause.replace("question and context", "the question and the text")); // as the page calls it
}

function locked(message) {
  element("unlock").hidden = false;
  element("token").focus();
  element("token").select();
  return new Error(message);
}

function size(bytes, round) {
  return bytes >= 1e6 ? `${round(bytes / 1e5) / 10} MB` : `${round(bytes / 1e3)} kB`;
}
