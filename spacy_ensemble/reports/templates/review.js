// Shows the session, and turns keys and clicks into its actions.

const QUEUE_ROWS = 17;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const corrections = new Corrections(data, () => (byId("not-saved").hidden = false));
const session = new Session(data, corrections);
const labelBox = byId("label");
let highlightedLabel = 0;

function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

const thenShow = (action) => (event) => {
  action(event);
  show();
};
const button = (className, action, ...children) =>
  element("button", { className, tabIndex: -1, onclick: thenShow(action) }, ...children);
const note = (text) => element("span", { className: "note" }, text);
const wordName = (word, sentence = session.sentence) =>
  element("bdi", {}, word > 0 ? sentence.forms[word - 1] : word ? "?" : "ROOT");
const percent = (confidence) => (confidence === null ? "" : `${Math.round(100 * confidence)}%`);

function showTree() {
  const { sentence, tree, at } = session;
  const classes = tree.heads.map((_, index) => {
    if (index + 1 === at.word) return "current";
    if (index + 1 === session.moved) return "moved";
    if (tree.checked[index] || corrections.isChanged(at.sentence, index)) return "checked";
    return (sentence.confidences[index] ?? 1) < 0.5 ? "doubtful" : "";
  });
  const svg = drawTree(sentence, { above: { ...tree, classes } }, Infinity);
  const frame = byId("tree");
  frame.replaceChildren(svg);
  frame.scrollTop = frame.scrollHeight;
  for (const [word, role] of [[session.head, "head"], [at.word, "current"]]) {
    const box = svg.querySelector(`.word[data-word="${word}"]`);
    if (!box) continue;
    box.classList.add(role);
    const [inner, outer] = [box, frame].map((node) => node.getBoundingClientRect());
    const margin = outer.width / 8;
    frame.scrollLeft +=
      Math.max(0, inner.right + margin - outer.right) - Math.max(0, outer.left + margin - inner.left);
  }
  Object.assign(byId("text"), { textContent: sentence.text, dir: sentence.direction });
  frame.className = sentence.direction;
  byId("sentence-id").textContent = sentence.id ?? `Sentence ${at.sentence + 1}`;
}

function showChoices() {
  const confidence = percent(session.sentence.confidences[session.at.word - 1]);
  byId("arc").replaceChildren(
    element("b", {}, wordName(session.at.word)), note(" depends on "),
    element("b", {}, wordName(session.head)), note(" as "),
    element("b", {}, element("bdi", {}, session.head < 0 ? "?" : session.label)),
  );
  const isChanged = corrections.isChanged(session.at.sentence, session.at.word - 1);
  const sureness = confidence && `The parser was ${confidence} sure.`;
  byId("confidence").textContent = isChanged ? "Changed." : sureness;
  byId("alternatives").replaceChildren(
    ...session.alternatives.map(([head, label, members], number) =>
      button(
        head === session.head && label === session.label ? "chosen" : "",
        () => session.takeAlternative(number),
        element("kbd", {}, number + 1), wordName(head), note(`#${head}`),
        element("bdi", {}, label), note(members.join(", ")),
      ),
    ),
  );
}

// Known labels come first, so that Enter after a few letters never makes up a new one.
function matchingLabels() {
  const typed = labelBox.value.trim();
  const rank = (label) => [label === typed, label.startsWith(typed), true].indexOf(true);
  const known = [...new Set([...data.labels, ...session.tree.labels])]
    .filter((label) => label.toLowerCase().includes(typed.toLowerCase()))
    .sort((a, b) => rank(a) - rank(b));
  return [...new Set([...known, typed])].filter((label) => fitsDependent(label, data.rootLabel));
}

function pickLabel(label) {
  if (label) session.chooseLabel(label);
  labelBox.value = "";
  labelBox.blur();
}

function showLabels() {
  const typed = labelBox.value.trim();
  const labels = typed ? matchingLabels() : matchingLabels().sort();
  highlightedLabel = Math.max(0, Math.min(highlightedLabel, labels.length - 1));
  byId("labels").replaceChildren(
    ...labels.map((label, position) => {
      const isChosen = typed ? position === highlightedLabel : label === session.label;
      const remark = data.labels.includes(label) ? [] : [note("new")];
      return button(isChosen ? "chosen" : "", () => pickLabel(label), label, ...remark);
    }),
  );
}

function showQueue() {
  const first = Math.max(0, session.position - 4);
  byId("queue").replaceChildren(
    ...session.queue.slice(first, first + QUEUE_ROWS).map((entry, offset) => {
      const sentence = data.sentences[entry.sentence];
      const isOpen = corrections.trees[entry.sentence].heads[entry.word - 1] < 0;
      const state = isOpen ? "open" : percent(sentence.confidences[entry.word - 1]);
      return button(
        first + offset === session.position ? "chosen" : "",
        () => session.goTo(first + offset),
        wordName(entry.word, sentence), note(session.isChecked(entry) ? "✓" : state),
      );
    }),
  );
}

function show() {
  const { totals } = corrections;
  const counts = [totals.checked, session.queue.length, totals.changed, totals.open];
  const [checked, all, changed, open] = counts.map((count) => count.toLocaleString("en"));
  byId("progress").textContent = `${checked} of ${all} checked, ${changed} changed, ${open} open`;
  byId("message").textContent = session.message;
  showTree();
  showChoices();
  showLabels();
  showQueue();
}

function offer(text, ending) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  element("a", { href, download: `${data.name}.${ending}.conllu` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function download() {
  offer(corrections.toConllu(), "reviewed");
  if (corrections.totals.open) {
    session.message = "Some heads are still open and are written as _. Train with --partial.";
  }
}

function downloadChecked() {
  const text = corrections.checkedConllu();
  if (text) offer(text, "checked");
  session.message = text ? "Train on this file with --partial." : "No arc is checked yet.";
}

function discard() {
  if (!confirm("Discard all your corrections to this file?")) return;
  corrections.discard();
  session.restart();
}

function arrow(step, event) {
  const forward = session.sentence.direction === "rtl" ? -step : step;
  if (event.shiftKey) session.select(session.at.word + forward);
  else session.stepHead(forward);
}

const KEYS = {
  enter: () => session.confirm(),
  arrowleft: (event) => arrow(-1, event),
  arrowright: (event) => arrow(1, event),
  arrowup: () => session.goTo(session.position - 1),
  arrowdown: () => session.goTo(session.position + 1),
  r: () => session.chooseHead(0),
  l: () => labelBox.focus(),
  u: () => session.undo(),
  d: download,
  c: downloadChecked,
};
for (let key = 1; key <= 9; key++) KEYS[key] = () => session.takeAlternative(key - 1);

const LABEL_BOX_KEYS = {
  enter: () => pickLabel(labelBox.value.trim() && matchingLabels()[highlightedLabel]),
  escape: () => pickLabel(null),
  arrowup: () => highlightedLabel--,
  arrowdown: () => highlightedLabel++,
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Enter" && event.target.matches("button, summary")) return;
  // On a Hebrew or Cyrillic layout, a key counts as the Latin letter in its place.
  const key = /^[ -~]/.test(event.key) ? event.key : event.code.replace(/^(Key|Digit)/, "");
  const action = (event.target === labelBox ? LABEL_BOX_KEYS : KEYS)[key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  thenShow(action)(event);
});

// A clicked button must not take the focus, or the next Enter would press it again.
document.addEventListener("mousedown", (event) => {
  if (!event.target.closest("button, svg")) return;
  event.preventDefault();
  document.activeElement.blur();
});

byId("tree").onclick = (event) => {
  const target = event.target.closest("[data-word]");
  if (!target) return;
  const word = Number(target.dataset.word);
  if (event.shiftKey || target.matches(".arc")) session.select(word);
  else session.chooseHead(word);
  show();
};
for (const control of document.querySelectorAll("[data-key]")) {
  control.onclick = thenShow(KEYS[control.dataset.key]);
}
byId("discard").onclick = thenShow(discard);
labelBox.oninput = () => {
  highlightedLabel = 0;
  showLabels();
};
addEventListener("storage", (event) => {
  if (event.key?.startsWith(corrections.prefix)) thenShow(() => session.catchUp())();
});
show();
