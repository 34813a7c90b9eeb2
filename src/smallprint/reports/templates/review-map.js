// The map: one tab stop for all its ordinary points, and a caption for the point in hand.
for (const map of document.querySelectorAll(".map")) {
  const points = [...map.querySelectorAll("svg a")];
  const ordinary = points.filter((point) => point.matches(".ordinary"));
  for (const point of ordinary.slice(1)) point.setAttribute("tabindex", "-1");
  map.querySelector(".keys").hidden = false;

  const describe = (event) => {
    const title = event.target.closest("svg a")?.querySelector("title");
    if (title) map.querySelector(".pointed").textContent = title.textContent;
  };
  map.addEventListener("focusin", describe);
  map.addEventListener("pointerover", describe);
  map.addEventListener("keydown", (event) => {
    const direction = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    const index = points.indexOf(event.target);
    if (!direction || index < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    points.at((index + direction) % points.length).focus();
  });
}
