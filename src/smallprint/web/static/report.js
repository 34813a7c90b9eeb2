// The report's own HTML, in a frame.
import { exported } from "./server.js";
import { byId } from "./words.js";

let latest = 0;

export const frame = () => byId("frames").querySelector("iframe:not([inert])");

// Loads behind the report in view, and takes its place once `prepare(new, old)` has had both documents.
export async function showReport(work, prepare = () => {}) {
  const turn = ++latest;
  const url = URL.createObjectURL(await (await exported(work, "view")).blob());
  const fresh = Object.assign(document.createElement("iframe"), { src: url, inert: true, title: byId("frames").dataset.title });
  byId("frames").prepend(fresh);
  await new Promise((loaded) => fresh.addEventListener("load", loaded, { once: true }));
  const old = frame();
  if (turn !== latest) return discard(fresh);
  // A file dropped on the report would otherwise replace the page, and the work on it.
  for (const type of ["dragover", "drop"]) fresh.contentDocument.addEventListener(type, (event) => event.preventDefault());
  // The hint names a command-line flag. The page has a button instead.
  fresh.contentDocument.querySelector(".country-hint")?.remove();
  fresh.inert = false;
  prepare(fresh.contentDocument, old?.contentDocument);
  if (old) discard(old);
}

function discard(iframe) {
  URL.revokeObjectURL(iframe.src);
  iframe.remove();
}
