// A form's slots, each of which holds files or pasted text.
import { request } from "./server.js";
import { _, byId, ngettext } from "./words.js";

const picker = (slot) => slot.querySelector("input");

export function choose(slot, files) {
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  picker(slot).files = transfer.files;
  showChosen(slot);
}

export function showChosen(slot) {
  const { files } = picker(slot);
  const hadFocus = slot.contains(document.activeElement);
  slot.querySelector(".drop").hidden = slot.querySelector("textarea").hidden = files.length > 0;
  slot.querySelector(".chosen").hidden = !files.length;
  slot.querySelector("output").textContent =
    files.length > 1 ? ngettext("{count} file", "{count} files", files.length) : files[0]?.name;
  if (hadFocus) slot.querySelector(files.length ? "button" : "input").focus();
}

// Files dropped anywhere go to the slot under them, or else to the first that is free.
export function drop(form, target, files) {
  const slots = [...form.querySelectorAll(".slot")];
  if (picker(slots[0]).multiple) return choose(slots[0], [...picker(slots[0]).files, ...files]);
  if (files.length > slots.length) throw new Error(_("Drop one file for each text."));
  if (files.length > 1) return slots.forEach((slot, index) => choose(slot, [files[index]]));
  choose(target.closest(".slot") ?? slots.find((slot) => !picker(slot).files.length) ?? slots[0], files);
}

export async function fillWithExamples(form, examples) {
  const fetched = async (name) => new File([await (await request(`/examples/${name}`)).blob()], name.split("/").pop());
  for (const [slot, names] of Object.entries(examples)) {
    choose(form.elements[slot], await Promise.all(names.map(fetched)));
  }
}

// As [name, value] pairs.
export async function fieldsOf(form) {
  const fields = [...new FormData(form)].filter(([, value]) => value.name ?? value);
  for (const slot of form.querySelectorAll(".slot")) {
    fields.push(...filesOf(slot).map((file) => [slot.name, file]));
  }
  const limit = Number(document.body.dataset.maxUpload);
  if (fields.reduce((sum, [, value]) => sum + (value.size ?? 0), 0) > limit * 1e6) {
    throw new Error(_("The upload is larger than the limit of {limit} MB.", { limit }));
  }
  return Promise.all(fields.map(async ([name, value]) => [name, value instanceof File ? await copyOf(value) : value]));
}

function filesOf(slot) {
  if (picker(slot).files.length) return [...picker(slot).files];
  const text = slot.querySelector("textarea").value;
  if (text.trim()) return [new File([text], _("Pasted text"))];
  picker(slot).focus();
  throw new Error(_("{name}: choose a file, or paste the text.", { name: slot.querySelector("legend").textContent }));
}

// A later export needs the file as it was reviewed, even if it is edited meanwhile.
async function copyOf(file) {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(_("{name} is a folder, or has changed since it was chosen. Choose the file again.", { name: file.name }));
  });
  return new File([bytes], file.name);
}

// Into the same page in another language.
export function copyInputs(oldBody) {
  for (const old of oldBody.querySelectorAll("#start :is(input, select, textarea)")) {
    const property = { file: "files", checkbox: "checked" }[old.type] ?? "value";
    byId(old.id)[property] = old[property];
  }
  document.querySelectorAll(".slot").forEach(showChosen);
}
