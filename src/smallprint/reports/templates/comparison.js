// Stepping and unfolding. The report is complete without them.
(() => {
  "use strict";
  const [toolbar, unfold, position, previous, next] = ["toolbar", "unfold", "position", "previous", "next"].map(
    (id) => document.getElementById(id),
  );
  const stops = [...document.querySelectorAll(".stop")];
  const folds = [...document.querySelectorAll("details")];
  let current = -1;

  function select(index) {
    stops[current]?.classList.remove("current");
    current = index;
    stops[current]?.classList.add("current");
    const [number, total] = [index + 1, stops.length].map(String);
    position.textContent = index < 0 ? _("{total} to see", { total }) : _("{number} of {total}", { number, total });
  }

  // From the current difference while it is on screen; otherwise from where the reader has scrolled to.
  function step(direction) {
    if (!stops.length) return;
    const edge = toolbar.getBoundingClientRect().bottom;
    const boxes = stops.map((stop) => stop.getBoundingClientRect());
    const inView = boxes[current]?.bottom > edge && boxes[current].top < innerHeight;
    const passed = boxes.filter((box) => box.top < edge).length;
    const index = inView ? current + direction : passed + Math.min(direction, 0);
    select((index + stops.length) % stops.length);
    stops[current].scrollIntoView({ block: "start" });
  }

  function toggle() {
    const open = unfold.getAttribute("aria-pressed") === "false";
    unfold.setAttribute("aria-pressed", open);
    for (const fold of folds) fold.open = open;
    stops[current]?.scrollIntoView({ block: "start" });
  }

  unfold.onclick = toggle;
  previous.onclick = () => step(-1);
  next.onclick = () => step(1);
  document.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
    const button = { n: next, p: previous, u: unfold }[key?.toLowerCase()];
    if (!button || ctrlKey || metaKey || altKey) return;
    button.click();
    if (button !== unfold) stops[current]?.focus({ preventScroll: true });
  });
  stops.forEach((stop, index) => stop.addEventListener("focus", () => select(index)));

  unfold.disabled = !folds.length;
  previous.disabled = next.disabled = !stops.length;
  toolbar.hidden = false;
  select(-1);
})();
