// Filters and stepping. The report is complete without them.
(() => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  if (!byId("toolbar")) return;

  const [category, level, position, previous, next] = ["category", "level", "position", "previous", "next"].map(byId);
  const stops = [...document.querySelectorAll(".note")].map((note) => ({
    note,
    mark: byId(note.dataset.mark),
    entry: byId(note.dataset.entry),
    findings: [...note.querySelectorAll(".finding")],
  }));
  let shown = [];
  let current = null;
  let scrolledTo = null;

  function filter() {
    for (const { note, mark, entry, findings } of stops) {
      let worst = 0;
      for (const finding of findings) {
        const data = finding.dataset;
        finding.hidden = !(level.value.includes(data.level) && ["", data.category].includes(category.value));
        if (!finding.hidden) worst = Math.max(worst, data.level);
      }
      mark.className = `level-${worst}`;
      note.className = `note level-${worst}`;
      note.hidden = !worst;
      if (entry) entry.hidden = worst < 2;
    }
    shown = stops.filter((stop) => !stop.note.hidden);
    previous.disabled = next.disabled = !shown.length;
    // Said in the page itself, so that a filtered printout cannot pass for a whole one.
    for (const line of document.querySelectorAll(".filtered")) {
      line.hidden = !category.selectedIndex && !level.selectedIndex;
      line.textContent = _("Filter: {category}; {level}.", {
        category: category.selectedOptions[0].text,
        level: level.selectedOptions[0].text,
      });
    }
    select(shown.includes(current) ? current : null);
  }

  function select(stop) {
    for (const element of document.querySelectorAll(".current")) element.classList.remove("current");
    current = stop;
    stop?.mark.classList.add("current");
    stop?.note.classList.add("current");
    const [number, total] = [shown.indexOf(stop) + 1, shown.length].map(String);
    position.textContent = stop ? _("{number} of {total}", { number, total }) : _("{total} highlighted", { total });
  }

  // From the current finding or, once the reader has scrolled away from it, from what is on screen.
  function neighbour(direction) {
    const top = byId("toolbar").getBoundingClientRect().bottom;
    const box = (stop) => stop.mark.getBoundingClientRect();
    if (current && (scrollY === scrolledTo || (box(current).bottom > top && box(current).top < innerHeight))) {
      return shown.at((shown.indexOf(current) + direction) % shown.length);
    }
    return direction > 0
      ? shown.find((stop) => box(stop).top >= top) ?? shown[0]
      : shown.findLast((stop) => box(stop).top < top) ?? shown.at(-1);
  }

  function step(direction) {
    if (!shown.length) return;
    select(neighbour(direction));
    // Both the sentence and its note if they fit; otherwise the sentence.
    current.mark.scrollIntoView({ block: "center" });
    current.note.scrollIntoView({ block: "nearest" });
    current.mark.scrollIntoView({ block: "nearest" });
    scrolledTo = scrollY;
  }

  category.addEventListener("change", filter);
  level.addEventListener("change", filter);
  previous.addEventListener("click", () => step(-1));
  next.addEventListener("click", () => step(1));
  document.addEventListener("keydown", (event) => {
    const direction = { n: 1, p: -1 }[event.key?.toLowerCase()];
    if (!direction || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    step(direction);
    current?.mark.focus({ preventScroll: true });
  });
  // A link to a sentence, or a click on it, moves the focus there.
  document.addEventListener("focusin", (event) => {
    const stop = shown.find((stop) => stop.mark === event.target);
    if (stop) select(stop);
  });

  byId("toolbar").hidden = false;
  filter();
})();
