// Without this script, a point is a link to its correction in the list.
const map = document.querySelector(".atlas svg");
if (map) {
  const points = [...map.querySelectorAll("a")];
  const entries = [...document.querySelectorAll(".entry")];
  const filter = document.getElementById("filter");
  let shown = points;

  // The map is one tab stop.
  const stopAt = (stop) => points.forEach((point) => point.setAttribute("tabindex", point === stop ? 0 : -1));
  const open = (event) => {
    const point = event.target.closest("a");
    if (!point) return;
    event.preventDefault();
    map.querySelector(".current")?.classList.remove("current");
    point.classList.add("current");
    stopAt(point);
    document.getElementById("opened").replaceChildren(...entries[points.indexOf(point)].cloneNode(true).children);
  };
  const narrow = () => {
    entries.forEach((entry, index) => {
      entry.hidden = filter.value !== "" && !entry.classList.contains(filter.value);
      points[index].classList.toggle("dimmed", entry.hidden);
    });
    shown = points.filter((point) => !point.matches(".dimmed"));
    stopAt(shown[0]);
    const count = ngettext("{count} correction", "{count} corrections", shown.length);
    document.getElementById("shown").textContent = filter.value ? `${filter.selectedOptions[0].text}: ${count}` : count;
  };

  map.addEventListener("click", open);
  // Not on the <svg> itself, which a focus listener would make a tab stop.
  map.parentNode.addEventListener("focusin", open);
  map.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    shown.at((shown.indexOf(event.target) + step) % shown.length).focus();
  });
  filter.addEventListener("change", narrow);
  narrow();
}
