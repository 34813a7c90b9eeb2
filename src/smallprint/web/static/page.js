// Screens and events. Listeners are on the document, because a change of language replaces the body.
import * as correcting from "./correcting.js";
import * as inputs from "./inputs.js";
import { frame, showReport } from "./report.js";
import { exported, request, run, save } from "./server.js";
import { _, byId, loadWords } from "./words.js";

// The last operation's fields, result and corrections. They are nowhere but here.
let work = null;

const all = (selector) => [...document.querySelectorAll(selector)];
const screen = () => document.querySelector("[data-screen]:not([hidden])");
const mayDiscard = () => !work || work.isSaved || confirm(_("Your corrections have not been saved. Discard them?"));

function showScreen() {
  const screens = all("[data-screen]").filter(({ dataset }) => work || dataset.screen !== "result");
  const name = (screens.find(({ dataset }) => `#${dataset.screen}` === location.hash) ?? screens[0]).dataset.screen;
  for (const each of all("[data-screen]")) each.hidden = each.dataset.screen !== name;
  for (const tab of all(".tabs a")) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  document.body.classList.toggle("showing", name === "result");
  byId("resume").hidden = !work;
  document.title = `${name === "result" ? screen().ariaLabel : document.querySelector("[aria-current]").textContent.trim()} – smallprint`;
}

async function start(job) {
  await run(job.path, job.fields, (result) => showReport({ ...job, result }, () => adopt({ ...job, result })));
  frame().focus();
}

function adopt(done) {
  work = done;
  if (location.hash !== "#result") history.pushState(null, "", "#result");
  byId("back").hash = work.screen;
  byId("correct").hidden = work.path !== "review";
  for (const list of all("[data-exports]")) list.hidden = list.dataset.exports !== work.path;
  correcting.setCorrecting(false);
  showCountryOffer(work.result.likely_country);
  showScreen();
}

function showCountryOffer(country) {
  byId("country-offer").hidden = !country;
  if (!country) return;
  const name = byId("review-country").querySelector(`[value="${country}"]`).textContent;
  byId("country-offer").querySelector("p").textContent = _("Likely country: {name}. Does the consumer live there?", { name });
}

async function submit(form, defaults = {}) {
  const fields = await inputs.fieldsOf(form);
  fields.push(...Object.entries(defaults).filter(([name]) => !form.elements[name].value));
  if (mayDiscard()) await start({ ...form.dataset, fields, corrections: [], isSaved: true });
}

async function switchLanguage(language) {
  const page = new DOMParser().parseFromString(await (await request(`/?lang=${language}`)).text(), "text/html");
  await loadWords(language);
  const old = document.body;
  page.querySelector("noscript").remove();
  document.body = page.body;
  document.documentElement.lang = language;
  history.replaceState(null, "", `?lang=${language}${location.hash}`);
  inputs.copyInputs(old);
  byId("language").focus();
  await restore();
}

// Reasons are worded when a result is made, so in another language it is made again.
async function restore() {
  showScreen();
  if (!work || location.hash !== "#result" || frame()) return;
  try {
    await start(work);
  } catch (error) {
    location.hash = work.screen;
    showScreen();
    throw error;
  }
}

const actions = {
  clear: (button) => inputs.choose(button.closest(".slot"), []),
  close: (button) => button.closest("dialog").close(),
  correct: () => correcting.toggle(work),
  add: () => correcting.add(work),
  revert: () => mayDiscard() && correcting.correct(work, []),
  // The form is not changed: the country must not carry over to another document.
  async applyCountry() {
    const fields = [...work.fields, ["country", work.result.likely_country]];
    if (mayDiscard()) await start({ ...work, fields, corrections: [], isSaved: true });
  },
  async example({ form, dataset }) {
    await inputs.fillWithExamples(form, JSON.parse(dataset.examples));
    await submit(form, JSON.parse(dataset.defaults));
  },
  async download({ dataset: { format } }) {
    closeMenu();
    await save(await exported(work, format));
    work.isSaved ||= format === "tagged";
  },
};

function closeMenu() {
  const menu = document.querySelector(".menu");
  if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
  menu.open = false;
}

// Whatever a handler throws is shown in the page.
function on(type, handle) {
  addEventListener(type, async (event) => {
    try {
      await handle(event);
    } catch (error) {
      if (error.name === "AbortError") return;
      const place = screen().querySelector(".error");
      place.textContent = error.message;
      place.scrollIntoView({ block: "nearest" });
    }
  });
}

const clearErrors = () => all("[role=alert]").forEach((place) => place.replaceChildren());

on("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (!target.closest(".menu")) closeMenu();
  if (!button) return;
  clearErrors();
  return actions[button.dataset.action](button);
});
on("submit", (event) => {
  event.preventDefault();
  clearErrors();
  return event.target.closest("dialog") ? correcting.apply(work, event.target) : submit(event.target);
});
on("change", ({ target }) => {
  if (target.id === "language") return switchLanguage(target.value);
  if (target.matches(".slot input")) inputs.showChosen(target.closest(".slot"));
});
on("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
on("dragleave", () => document.body.classList.remove("dragging"));
on("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  clearErrors();
  if (screen().matches("form")) inputs.drop(screen(), event.target, [...event.dataTransfer.files]);
});
on("keydown", ({ key }) => key === "Escape" && closeMenu());
on("blur", () => (document.querySelector(".menu").open = false)); // A click in the report.
on("hashchange", async () => {
  await restore();
  if (!document.activeElement.closest(".tabs")) screen().querySelector("h1, iframe")?.focus();
});
on("beforeunload", (event) => work && !work.isSaved && event.preventDefault());

showScreen();
