// Sorting the table of files. The sweep is complete without it.
(() => {
  "use strict";
  const table = document.querySelector("#index table");
  const headers = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];

  function sort(header) {
    const first = header.cellIndex ? "descending" : "ascending";
    const other = header.cellIndex ? "ascending" : "descending";
    const order = header.getAttribute("aria-sort") === first ? other : first;
    for (const each of headers) each.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", order);
    const sign = order === "ascending" ? 1 : -1;
    // What is not known goes last either way, so that it never heads a list of the fewest findings.
    const keyed = rows.map((row) => {
      const value = row.cells[header.cellIndex]?.dataset.sort;
      return { row, key: value === undefined ? Number.MAX_SAFE_INTEGER : sign * value };
    });
    const body = document.createElement("tbody");
    table.tBodies[0].remove();
    for (const { row } of keyed.sort((a, b) => a.key - b.key)) body.append(row);
    table.append(body);
  }

  for (const header of headers) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...header.childNodes);
    button.addEventListener("click", () => sort(header));
    header.append(button);
  }

  // A folded group would print without its files.
  addEventListener("beforeprint", () => document.querySelectorAll(".group").forEach((group) => (group.open = true)));
})();
