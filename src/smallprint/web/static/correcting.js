// Picking a sentence in a review, and setting its findings. The server then draws the corrected review.
import { frame, showReport } from "./report.js";
import { request } from "./server.js";
import { _, byId, ngettext } from "./words.js";

const ID = "d1-s"; // The report's prefix for a sentence's index.
const SENTENCE = `.words [id^="${ID}"]`;
const css = await (await request("/static/frame.css")).text();

const indexOf = (element) => Number(element.id.slice(ID.length));
const isCorrecting = () => !byId("correcting").hidden;
const getFindings = (work, sentence) => {
  const { unfair, business_only: businessOnly } = work.result.sentences[sentence];
  return [...businessOnly, ...unfair];
};
const modelLevel = (work, sentence, category) =>
  getFindings(work, sentence).find((finding) => finding.category === category)?.level ?? 0;
let picked;

export function setCorrecting(on) {
  byId("correcting").hidden = !on;
  byId("correct").ariaPressed = on;
}

export function toggle(work) {
  setCorrecting(!isCorrecting());
  picked = 0;
  const report = frame().contentDocument;
  decorate(report, work);
  if (!isCorrecting()) return;
  // Clearly fair findings are saved too, so they must be seen.
  setFilter(report, "level", "123");
  const text = report.querySelector(".text");
  if (text.getBoundingClientRect().top > report.defaultView.innerHeight / 2) text.scrollIntoView();
  const inView = [...report.querySelectorAll(SENTENCE)].find((s) => s.getBoundingClientRect().top > 60);
  inView?.focus({ preventScroll: true });
}

export function decorate(report, work) {
  const on = isCorrecting();
  const sheet = new report.defaultView.CSSStyleSheet();
  sheet.replaceSync(css);
  report.adoptedStyleSheets = on ? [sheet] : [];
  const sentences = [...report.querySelectorAll(SENTENCE)];
  for (const sentence of sentences) sentence.role = on ? "button" : null;
  // One stop for Tab, and the arrow keys for the rest.
  if (sentences.length) sentences[0].tabIndex = on ? 0 : -1;
  for (const { sentence } of work.corrections) report.getElementById(ID + sentence).dataset.corrected = _("corrected");
  report.onclick = on ? ({ target }) => clicked(report, target, work) : null;
  report.onkeydown = on ? (event) => pressed(event, sentences, work) : null;
  const count = work.corrections.length;
  byId("tally").textContent = count ? ngettext("{count} correction.", "{count} corrections.", count) : "";
  document.querySelector("[data-action=revert]").disabled = !count;
}

function clicked(report, target, work) {
  if (target.closest("a") || !report.getSelection().isCollapsed) return;
  const sentence = target.closest(SENTENCE) ?? report.getElementById(target.closest(".note")?.dataset.mark);
  if (sentence) pick(sentence, work);
}

function pressed(event, sentences, work) {
  const at = sentences.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, Enter: 0, " ": 0 }[event.key];
  if (at < 0 || step === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (step) sentences[at + step]?.focus();
  else pick(event.target, work);
}

function pick(element, work) {
  picked = indexOf(element);
  const { text } = work.result.sentences[picked];
  Object.assign(byId("sentence"), { textContent: text, lang: work.result.language });
  const categories = [...element.ownerDocument.getElementById("category").options].slice(1);
  byId("new-category").replaceChildren(new Option(_("Choose a category"), ""), ...categories.map((o) => new Option(o.text, o.value)));
  byId("rows").replaceChildren();
  const own = work.corrections.filter(({ sentence }) => sentence === picked);
  for (const [category, level] of new Map([...getFindings(work, picked), ...own].map((f) => [f.category, f.level]))) addRow(work, category, level);
  byId("verdicts").onclose = () => frame().contentDocument.getElementById(element.id).focus({ preventScroll: true });
  byId("verdicts").showModal();
  byId("verdicts").querySelector("input:checked, select").focus();
}

function addRow(work, category, level) {
  const row = byId("row").content.firstElementChild.cloneNode(true);
  const option = [...byId("new-category").options].find(({ value }) => value === category);
  const radio = (level) => row.querySelector(`[value="${level}"]`);
  const found = modelLevel(work, picked, category);
  row.querySelector("strong").textContent = option.text;
  row.querySelector("small").textContent = found
    ? _("The model said: {level}", { level: radio(found).parentElement.textContent.trim() })
    : _("Not found by the model");
  for (const input of row.querySelectorAll("input")) input.name = category;
  radio(level).checked = true;
  option.remove();
  byId("rows").append(row);
  return radio(level);
}

export function add(work) {
  const category = byId("new-category").value;
  (category ? addRow(work, category, 2) : byId("new-category")).focus();
}

export function apply(work, form) {
  if (byId("new-category").value) add(work); // Chosen, but Add was not pressed.
  const chosen = [...new FormData(form)].map(([category, level]) => ({ sentence: picked, category, level: Number(level) }));
  byId("verdicts").close();
  return correct(work, [
    ...work.corrections.filter(({ sentence }) => sentence !== picked),
    ...chosen.filter(({ category, level }) => level !== modelLevel(work, picked, category)),
  ]);
}

export function correct(work, corrections) {
  Object.assign(work, { corrections, isSaved: !corrections.length });
  return showReport(work, (report, old) => {
    decorate(report, work);
    for (const id of ["category", "level"]) setFilter(report, id, old.getElementById(id).value);
    // The summary above the text has grown or shrunk, but the sentence must stay where it was.
    const [now, before] = [report, old].map((version) => version.getElementById(ID + picked));
    report.defaultView.scrollBy(0, now.getBoundingClientRect().top - before.getBoundingClientRect().top);
    if (!byId("verdicts").open) now.focus({ preventScroll: true });
  });
}

function setFilter(report, id, value) {
  Object.assign(report.getElementById(id), { value }).dispatchEvent(new Event("change"));
}
