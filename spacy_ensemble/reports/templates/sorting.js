// A click on a heading sorts its table: names upwards, figures downwards, and again the other way.

const collator = new Intl.Collator("en", { numeric: true });

// Rows with no figure stay at the end.
function compareCells(one, other, direction) {
  const [a, b] = [one.dataset.value, other.dataset.value];
  if (a === undefined) return direction * collator.compare(one.textContent, other.textContent);
  return (a === "") - (b === "") || direction * (a - b);
}

function sortBy(heading, figure) {
  const previous = heading.getAttribute("aria-sort");
  const isAscending = previous ? previous === "descending" : heading.matches(".text");
  figure.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
  const bodies = [...figure.querySelectorAll("tbody")]; // those after the first are for paper
  const cells = [...bodies[0].rows].map((row) => row.cells[heading.cellIndex]);
  const order = [...cells.keys()].sort((a, b) =>
    compareCells(cells[a], cells[b], isAscending ? 1 : -1),
  );
  for (const body of bodies) body.append(...order.map((index) => body.rows[index]));
}

for (const figure of document.querySelectorAll(".table")) {
  for (const heading of figure.querySelector("thead").lastElementChild.cells) {
    if (!heading.textContent) continue;
    heading.replaceChildren(element("button", { title: "Sort" }, heading.textContent));
    heading.onclick = () => sortBy(heading, figure);
  }
}

// A heading can stick to the window only if no frame around it scrolls.
const frames = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const { firstElementChild: table, offsetWidth: room } = target;
    requestAnimationFrame(() => target.classList.toggle("fits", table.offsetWidth <= room));
  }
});
for (const frame of document.querySelectorAll(".table .scroll")) frames.observe(frame);
