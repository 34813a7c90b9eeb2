// The marking functions, in the page's language, which can change.
export let _, ngettext;

export async function loadWords(language) {
  ({ _, ngettext } = await import(`/catalogue.js?lang=${language}`));
}

await loadWords(document.documentElement.lang);

export const byId = (id) => document.getElementById(id);
