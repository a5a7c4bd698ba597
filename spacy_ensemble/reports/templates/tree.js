// Draws dependency trees as SVG. Words count from 1, head 0 is ROOT, and head -1 is open.
//
// A sentence is what `drawing.drawable` gives. A view of it may hold:
//   above, below   trees, each with `heads` and `labels`, and for its arcs optional CSS `classes`
//                  and tooltips in `titles`; `above` is the sentence's own unless given
//   wordClasses    each word's CSS class

const LEVEL_HEIGHT = 18;
const WORD_HEIGHT = 38;
const TOKEN_HEIGHT = 18;
const GAP_WIDTH = 26;
const ruler = document.createElement("canvas").getContext("2d");

function svgElement(parent, name, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.textContent = text;
  parent?.append(node);
  return node;
}

function textWidth(text, size) {
  ruler.font = `${size}px system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

const wordRange = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => first + n);
const caption = (sentence, word) => `${word} ${sentence.tags[word - 1]}`.trim();

// Wide enough for the word and for the labels of its arcs, which stand right over and under it.
function wordWidths(sentence, { above = sentence, below } = {}) {
  return sentence.forms.map((form, index) => {
    const small = [caption(sentence, index + 1), above.labels[index], below?.labels[index] ?? ""];
    return 12 + Math.max(36, textWidth(form, 16), ...small.map((text) => textWidth(text, 11)));
  });
}

// A column for each shown word, and a narrow one, a gap, for each stretch of the others.
function placeColumns(sentence, shown, widths) {
  const columns = [];
  let width = 6;
  const add = (first, last, size, isGap) => {
    if (first > last) return;
    columns.push({ first, last, size, isGap, centre: width + size / 2 });
    width += size;
  };
  shown.forEach((word, at) => {
    add((shown[at - 1] ?? 0) + 1, word - 1, GAP_WIDTH, true);
    add(word, word, widths[word - 1], false);
  });
  add(shown.at(-1) + 1, widths.length, GAP_WIDTH, true);
  width += 6;
  if (sentence.direction === "rtl") for (const each of columns) each.centre = width - each.centre;
  return { columns, width };
}

// Each arc runs one level above the shorter arcs that it overlaps, and the root's above all.
function placeArcs(columns, heads) {
  const arcs = columns.flatMap(({ first: word, isGap }, to) => {
    const head = heads[word - 1];
    const from = head > 0 ? columns.findIndex(({ last }) => head <= last) : to;
    return isGap ? [] : [{ word, head, from, to, length: Math.abs(from - to) }];
  });
  const taken = columns.map(() => 0);
  for (const arc of arcs.toSorted((a, b) => a.length - b.length)) {
    const first = Math.min(arc.from, arc.to);
    arc.level = 1 + Math.max(0, ...taken.slice(first, first + arc.length));
    taken.fill(arc.level, first, first + arc.length);
  }
  for (const arc of arcs) if (arc.head === 0) arc.level = 1 + Math.max(...taken);
  return { arcs, levels: Math.max(...arcs.map(({ level }) => level)) };
}

// `rise` is the height of a level: negative above the words and positive below them.
function drawArcs(svg, columns, tree, arcs, baseline, rise) {
  const side = Math.sign(rise);
  for (const { word, head, from, to, level } of arcs) {
    const kind = `${head < 0 ? "open" : ""} ${tree.classes?.[word - 1] ?? ""}`;
    const arc = svgElement(svg, "g", { class: `arc ${kind}`, "data-word": word });
    const [x, y] = [columns[to].centre, baseline + level * rise];
    const { centre, isGap } = columns[from];
    const toward = Math.sign(x - centre);
    // Higher arcs leave nearer to the middle of the head, so that siblings do not cross.
    const start = centre + toward * (isGap ? -8 : 4 + 12 / level);
    const bend = y - side * 6;
    const leave = isGap
      ? `M${start},${y}`
      : `M${start},${baseline} V${bend} q0,${side * 6} ${toward * 6},${side * 6}`;
    const arrive = head > 0 ? `${leave} H${x - toward * 6} Q${x},${y} ${x},${bend}` : `M${x},${y}`;
    svgElement(arc, "path", { d: `${arrive} V${baseline}` });
    const barb = baseline + side * 7;
    svgElement(arc, "polygon", {
      points: `${x},${baseline} ${x - 3.5},${barb} ${x + 3.5},${barb}`,
    });
    const label = head < 0 ? "?" : tree.labels[word - 1] + (isGap ? ` #${head}` : "");
    // A label that carries a number may be wider than its word, and must not leave the row.
    const margin = isGap ? textWidth(label, 11) / 2 : 0;
    const middle = Math.max(margin, Math.min((start + x) / 2, svg.getAttribute("width") - margin));
    svgElement(arc, "text", { x: middle, y: y + (side < 0 ? -4 : 12) }, label);
    if (tree.titles?.[word - 1]) svgElement(arc, "title", {}, tree.titles[word - 1]);
  }
}

function drawWords(svg, columns, sentence, classes, top) {
  const { direction } = sentence;
  for (const { first, last, centre: x, size, isGap } of columns) {
    if (isGap) {
      svgElement(
        svg,
        "text",
        { class: "gap", "data-nearest": first === 1 ? last : first, x, y: top + 18 },
        "…",
      );
      continue;
    }
    const word = svgElement(svg, "g", {
      class: `word ${classes?.[first - 1] ?? ""}`,
      "data-word": first,
    });
    svgElement(word, "rect", {
      x: x - size / 2 + 2,
      y: top + 1,
      width: size - 4,
      height: WORD_HEIGHT - 2,
      rx: 5,
    });
    svgElement(
      word,
      "text",
      { class: "form", x, y: top + 18, direction },
      sentence.forms[first - 1],
    );
    svgElement(word, "text", { class: "tag", x, y: top + 32 }, caption(sentence, first));
  }
}

// A bracket under the words of each multiword token, with the token as it is written.
function drawTokens(svg, columns, sentence, top) {
  for (const { text, first, last } of sentence.multiwords) {
    const inside = columns.filter(
      (each) => !each.isGap && first <= each.first && each.first <= last,
    );
    if (!inside.length) continue;
    const edges = inside.flatMap(({ centre, size }) => [
      centre - size / 2 + 6,
      centre + size / 2 - 6,
    ]);
    const [left, right] = [Math.min(...edges), Math.max(...edges)];
    const token = svgElement(svg, "g", { class: "token" });
    svgElement(token, "path", { d: `M${left},${top + 2} v6 H${right} v-6` });
    svgElement(
      token,
      "text",
      { x: (left + right) / 2, y: top + 12, direction: sentence.direction },
      text,
    );
  }
}

// One line of the tree, with the `shown` words. An arc from any other word gives that one's number.
// Levels move closer together where the arcs above would be taller than `room`.
function drawRow(sentence, view, shown, widths, room = Infinity) {
  const { above = sentence, below, wordClasses } = view;
  const { columns, width } = placeColumns(sentence, shown, widths);
  const upper = placeArcs(columns, above.heads);
  const lower = below && placeArcs(columns, below.heads);
  const rise = Math.min(LEVEL_HEIGHT, (room - LEVEL_HEIGHT) / upper.levels);
  const top = upper.levels * rise + LEVEL_HEIGHT;
  const bottom = top + WORD_HEIGHT + (sentence.multiwords.length ? TOKEN_HEIGHT : 0);
  const height = bottom + (lower ? (lower.levels + 1) * LEVEL_HEIGHT : 2);
  const svg = svgElement(null, "svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  drawArcs(svg, columns, above, upper.arcs, top, -rise);
  if (below) drawArcs(svg, columns, below, lower.arcs, bottom, LEVEL_HEIGHT);
  drawWords(svg, columns, sentence, wordClasses, top);
  drawTokens(svg, columns, sentence, top + WORD_HEIGHT);
  return svg;
}

// The whole tree, on as many lines as it needs to stay within `width` pixels.
function drawTree(sentence, view, width) {
  const widths = wordWidths(sentence, view);
  const rows = [];
  let free = 0;
  widths.forEach((size, index) => {
    if (size > free) {
      rows.push([]);
      free = width - 2 * GAP_WIDTH - 12;
    }
    rows.at(-1).push(index + 1);
    free -= size;
  });
  const tree = Object.assign(document.createElement("div"), {
    className: "tree",
    dir: sentence.direction,
  });
  tree.append(...rows.map((shown) => drawRow(sentence, view, shown, widths)));
  return tree;
}
