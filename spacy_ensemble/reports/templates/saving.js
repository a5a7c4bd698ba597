// Saves plots as SVG, and tables as CSV or LaTeX, in the order in which they stand.

const LATEX = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  '"': "\\texttt{\\char34}",
  "≤": "$\\leq$",
  "≥": "$\\geq$",
  "−": "$-$",
  "±": "$\\pm$",
  "–": "--",
  "…": "\\ldots{}",
};

// A row must not start with [ or *, which LaTeX would read as part of the line break before it.
// Hyphens and quotes are kept from joining into dashes.
function latexText(text) {
  return text
    .replace(
      /[\\~^<>|"≤≥−±–…{}$&#_%[*]|([-'`])(?=\1)/g,
      (sign) => LATEX[sign] ?? (/[{}$&#_%]/.test(sign) ? `\\${sign}` : `{${sign}}`),
    )
    .replace(/\s+/g, " ");
}

// An apostrophe keeps a spreadsheet from reading a word as a formula, a date or another number.
function csvText(text) {
  const isMisread =
    /^\s*[=+\-@]|^[\d\s.,:/eE%-]*\d[\d\s.,:/eE%-]*$/.test(text) && !/^[1-9]\d{0,14}$/.test(text);
  const safe = isMisread ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

const textOf = (cell) => cell.textContent.trim();

function csvCell(cell) {
  const { value } = cell.dataset;
  // A bound such as "< 0.0001" is given as it is shown.
  return value === undefined || textOf(cell).startsWith("<") ? csvText(textOf(cell)) : value;
}

function toCsv({ tHead, tBodies }) {
  const levels = [...tHead.rows].map(({ cells }) =>
    [...cells].flatMap((cell) => Array(cell.colSpan).fill(textOf(cell))),
  );
  const titles = levels[0].map((_, column) =>
    csvText(
      levels
        .map((level) => level[column])
        .join(" ")
        .trim(),
    ),
  );
  const rows = [...tBodies[0].rows].map(({ cells }) => [...cells].map(csvCell));
  // Excel needs the byte order mark to see UTF-8.
  return `\ufeff${[titles, ...rows].map((row) => `${row.join(",")}\r\n`).join("")}`;
}

function toLatex({ tHead, tBodies }) {
  const cellText = (cell) =>
    cell.colSpan > 1
      ? `\\multicolumn{${cell.colSpan}}{c}{${latexText(textOf(cell))}}`
      : latexText(textOf(cell));
  const lines = ({ rows }) =>
    [...rows].map(({ cells }) => `${[...cells].map(cellText).join(" & ")} \\\\`);
  const columns = [...tHead.lastElementChild.cells].map((cell) =>
    cell.matches(".text") ? "l" : "r",
  );
  const parts = [
    `\\begin{tabular}{${columns.join("")}}`,
    lines(tHead),
    lines(tBodies[0]),
    "\\end{tabular}\n",
  ];
  return parts.map((part) => [part].flat().join("\n")).join("\n\\hline\n");
}

const FORMATS = {
  svg: [
    "image/svg+xml",
    (figure) => new XMLSerializer().serializeToString(figure.querySelector(".chart")),
  ],
  csv: ["text/csv", (figure) => toCsv(figure.querySelector("table"))],
  tex: ["application/x-tex", (figure) => toLatex(figure.querySelector("table"))],
};

for (const control of document.querySelectorAll("[data-save]")) {
  const [figure, ending] = [control.closest("figure"), control.dataset.save];
  const [type, write] = FORMATS[ending];
  control.onclick = () => offerFile(`${figure.dataset.name}.${ending}`, write(figure), type);
}
