// Draws dependency trees as SVG. Words count from 1, head 0 is ROOT, and head -1 is open.

const LEVEL_HEIGHT = 21;
const WORD_HEIGHT = 42;
const ruler = document.createElement("canvas").getContext("2d");

function svgElement(parent, name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  parent?.append(element);
  return element;
}

function textWidth(text, size) {
  ruler.font = `${size}px system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

function placeWords({ forms, tags, direction }) {
  let width = 12;
  const boxes = forms.map((form, index) => {
    const size = Math.max(textWidth(form, 17), textWidth(tags[index], 11), 48) + 18;
    width += size;
    return { centre: width - size / 2, size };
  });
  width += 12;
  if (direction === "rtl") for (const box of boxes) box.centre = width - box.centre;
  return { boxes, width };
}

// Each arc runs one level above the shorter arcs that it overlaps, and the root's above all.
function arcLevels(heads) {
  const levels = heads.map(() => 1);
  const overGap = heads.map(() => 0);
  const length = (index) => Math.abs(heads[index] - index - 1);
  const attached = [...heads.keys()].filter((index) => heads[index] > 0);
  for (const index of attached.sort((a, b) => length(a) - length(b))) {
    const first = Math.min(index, heads[index] - 1);
    levels[index] = 1 + Math.max(0, ...overGap.slice(first, first + length(index)));
    overGap.fill(levels[index], first, first + length(index));
  }
  const top = 1 + Math.max(0, ...overGap);
  return { top, levels: levels.map((level, index) => (heads[index] === 0 ? top : level)) };
}

// `side` is -1 above the words and 1 below them.
function drawArcs(svg, boxes, tree, levels, baseline, side) {
  tree.heads.forEach((head, index) => {
    const kind = `${head < 0 ? "open" : ""} ${tree.classes[index]}`;
    const arc = svgElement(svg, "g", { class: `arc ${kind}`, "data-word": index + 1 });
    const x = boxes[index].centre;
    const y = baseline + side * levels[index] * LEVEL_HEIGHT;
    let d = `M${x},${y} V${baseline}`;
    let labelX = x;
    if (head > 0) {
      const toward = Math.sign(x - boxes[head - 1].centre);
      // Higher arcs leave nearer to the middle of the head, so that siblings do not cross.
      const from = boxes[head - 1].centre + toward * (4 + 12 / levels[index]);
      const bend = y - side * 7;
      d = `M${from},${baseline} V${bend} Q${from},${y} ${from + toward * 7},${y}
        H${x - toward * 7} Q${x},${y} ${x},${bend} V${baseline}`;
      labelX = (from + x) / 2;
    }
    svgElement(arc, "path", { d });
    const barb = baseline + side * 7;
    svgElement(arc, "polygon", { points: `${x},${baseline} ${x - 3.5},${barb} ${x + 3.5},${barb}` });
    const label = head < 0 ? "?" : tree.labels[index];
    svgElement(arc, "text", { x: labelX, y: y + (side < 0 ? -5 : 13) }, label);
  });
}

// `above` and the optional `below` each hold `heads`, `labels` and the arcs' CSS `classes`.
function drawTree(sentence, above, below = null) {
  const { boxes, width } = placeWords(sentence);
  const upper = arcLevels(above.heads);
  const lower = below && arcLevels(below.heads);
  const wordsTop = (upper.top + 1) * LEVEL_HEIGHT;
  const height = wordsTop + WORD_HEIGHT + (lower ? (lower.top + 1) * LEVEL_HEIGHT : 4);
  const svg = svgElement(null, "svg", { class: "tree", width, height });
  drawArcs(svg, boxes, above, upper.levels, wordsTop, -1);
  if (below) drawArcs(svg, boxes, below, lower.levels, wordsTop + WORD_HEIGHT, 1);
  const { direction } = sentence;
  boxes.forEach(({ centre: x, size }, index) => {
    const word = svgElement(svg, "g", { class: "word", "data-word": index + 1 });
    const frame = { x: x - size / 2 + 2, y: wordsTop + 1, width: size - 4, height: WORD_HEIGHT - 2 };
    svgElement(word, "rect", { ...frame, rx: 5 });
    const form = { class: "form", x, y: wordsTop + 20, direction };
    svgElement(word, "text", form, sentence.forms[index]);
    svgElement(word, "text", { class: "tag", x, y: wordsTop + 36 }, sentence.tags[index]);
  });
  return svg;
}
