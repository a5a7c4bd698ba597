// One gold sentence with one parser's arcs under it, and a way to set the parsers side by side.

const data = JSON.parse(byId("data").textContent);
const parserName = (parser) => byId("parser-names").content.children[parser].cloneNode(true);

// The parser's tree over the gold words, with the kind of each arc's error as its class.
function parseOf(parser, index) {
  const gold = data.sentences[index];
  const arcs = gold.heads.map(
    (head, word) =>
      data.parsers[parser].differences[data.starts[index] + word] ?? [
        head,
        gold.labels[word],
        true,
        true,
      ],
  );
  return {
    heads: arcs.map(([head]) => head),
    labels: arcs.map(([, label]) => label),
    classes: arcs.map(([, , isRightHead, isRightLabel]) =>
      !isRightHead ? "wrong-head" : isRightLabel ? "" : "wrong-label",
    ),
  };
}

function describeArc(gold, { heads, labels }, word) {
  const head = heads[word - 1];
  const name =
    head > 0 ? [isolated(gold.forms[head - 1]), note(` #${head}`)] : [head ? "?" : "ROOT"];
  return [isolated(labels[word - 1]), note(" of "), ...name];
}

// A row for each word that any parser gets wrong.
function comparisonTable(gold, parses) {
  const cell = (name, className, ...children) =>
    element(name, { className: `text ${className}` }, ...children);
  const titles = ["Word", "Gold", ...parses.map((_, parser) => parserName(parser))];
  const rows = wordRange(1, gold.forms.length)
    .filter((word) => parses.some(({ classes }) => classes[word - 1]))
    .map((word) =>
      element(
        "tr",
        {},
        cell("th", "", isolated(gold.forms[word - 1]), note(` #${word}`)),
        cell("td", "", ...describeArc(gold, gold, word)),
        ...parses.map((parse) => {
          const error = parse.classes[word - 1];
          return cell("td", error, ...(error ? describeArc(gold, parse, word) : ["✓"]));
        }),
      ),
    );
  const heading = element("tr", {}, ...titles.map((title) => cell("th", "", title)));
  return element("table", {}, element("thead", {}, heading), element("tbody", {}, ...rows));
}

// Its frame is filled only when it is open.
function foldedAway(title, isOpen, frame, draw) {
  const details = element(
    "details",
    { className: "on-request", open: isOpen },
    element("summary", {}, title),
    frame,
  );
  const fill = () => details.open && frame.replaceChildren(draw());
  details.ontoggle = fill;
  return { details, fill };
}

// `word` is the one to mark, if any. The card is empty until its `draw` gets a width.
function sentenceCard(index, parser, { word = 0, showsTree = true } = {}) {
  const gold = data.sentences[index];
  const parses = data.parsers.map((_, each) => parseOf(each, index));
  const text = element("p", { className: "running", dir: gold.direction });
  const finding = element("p", {});
  let view, width;
  const tree = foldedAway("Trees", showsTree, element("div", {}), () =>
    drawTree(gold, view, width),
  );
  const choices = parses.map(({ classes }, each) =>
    element(
      "button",
      { onclick: () => draw(width, each) },
      parserName(each),
      note(` ${classes.filter(Boolean).length} wrong`),
    ),
  );
  tree.details.firstChild.after(element("div", { className: "choices" }, ...choices));
  const frame = element("div", { className: "scroll" });
  const table = foldedAway("All parsers, word by word", false, frame, () =>
    comparisonTable(gold, parses),
  );

  function draw(newWidth, newParser = parser) {
    [width, parser] = [newWidth, newParser];
    const below = parses[parser];
    const wordClasses = below.classes.map(
      (error, at) => `${error} ${at + 1 === word ? "current" : ""}`,
    );
    view = {
      above: { ...gold, classes: below.classes.map((error) => error && "missed") },
      below,
      wordClasses,
    };
    text.replaceChildren(...drawText(gold, wordClasses));
    if (word) {
      finding.replaceChildren(
        element("b", {}, isolated(gold.forms[word - 1])),
        note(" · gold: "),
        ...describeArc(gold, gold, word),
        note(" · ", isolated(data.parsers[parser].name), ": "),
        ...describeArc(gold, below, word),
      );
    }
    choices.forEach((choice, each) => choice.setAttribute("aria-pressed", each === parser));
    tree.fill();
  }

  const caption = element(
    "figcaption",
    { className: "note" },
    isolated(gold.id ?? `Sentence ${index + 1}`),
    `, ${gold.forms.length} words`,
  );
  const card = element(
    "figure",
    { className: "sentence", draw },
    caption,
    text,
    finding,
    tree.details,
  );
  if (parses.length > 1) card.append(table.details);
  return card;
}
