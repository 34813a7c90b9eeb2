// Requests to the server. Each failure becomes an Error with a message for the user.
import { _, byId } from "./words.js";

function unreachable(error) {
  if (error?.name === "AbortError") throw error;
  throw new Error(_("smallprint does not answer. Start it again, and then retry: this page keeps your work."));
}

export async function request(url, options) {
  const response = await fetch(url, options).catch(unreachable);
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

function post(url, fields, signal) {
  const body = new FormData();
  for (const [name, value] of fields) body.append(name, value);
  const headers = { "Accept-Language": document.documentElement.lang };
  return request(url, { method: "POST", body, headers, signal });
}

// Runs an operation, and shows its result, behind the progress dialog. Closing the dialog stops the work.
export async function run(path, fields, show) {
  const dialog = byId("progress");
  const stop = new AbortController();
  dialog.onclose = () => dialog.open || stop.abort();
  showState({});
  dialog.showModal();
  try {
    for await (const state of lines(await post(`/page/${path}`, fields, stop.signal))) {
      if (state.error) throw new Error(state.error);
      if (state.result) return await show(state.result);
      showState(state);
    }
    unreachable();
  } finally {
    dialog.close();
  }
}

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read().catch(unreachable)).done; ) {
    const parts = chunk.value.split("\n");
    parts[0] = rest + parts[0];
    rest = parts.pop();
    yield* parts.map((line) => JSON.parse(line));
  }
}

function showState({ ahead, done, total }) {
  const stage = ahead ? _("Waiting for other work") : total ? _("Analysing") : _("Reading");
  // Only a change of stage is announced.
  if (byId("stage").textContent !== stage) byId("stage").textContent = stage;
  byId("steps").textContent = ahead ? _("Ahead of you: {ahead}", { ahead }) : total ? _("{done} of {total}", { done, total }) : "";
  const bar = byId("progress").querySelector("progress");
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

// The server keeps nothing, so the result goes back with each request for a view or a download.
export function exported({ path, fields, result, corrections }, format) {
  const sent = [
    ["format", format],
    ["result", new Blob([JSON.stringify(result)])],
    ["corrections", JSON.stringify(corrections)],
  ];
  if (format === "docx") sent.push(...fields.filter(([name]) => name === "document"));
  document.body.classList.add("busy");
  return post(`/page/${path}/export`, sent).finally(() => document.body.classList.remove("busy"));
}

export async function save(response) {
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  // As bytes, or the browser would add ".txt" to a name that ends in ".xml" or ".tags".
  const url = URL.createObjectURL(new Blob([await response.blob()], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
