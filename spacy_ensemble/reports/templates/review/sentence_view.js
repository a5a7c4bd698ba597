// Shows the sentence in hand as text and as a tree.

const folding = new Folding();

const directionOf = ({ slot }) => data.directions[slot];
const percent = ({ confidence }) => (confidence === null ? "" : `${Math.round(100 * confidence)}%`);

function arcClass(word) {
  if (word.key === session.key) return "current";
  if (isChecked(word)) return "checked";
  if (isPlaceholder(word)) return "moved";
  return (word.confidence ?? 1) < 0.5 ? "doubtful" : "";
}

function showText(tree, classes) {
  const frame = byId("text");
  frame.dir = tree.direction;
  frame.replaceChildren(...drawText(tree, classes));
  const { offsetTop, offsetHeight } = frame.querySelector(".current");
  frame.scrollTop = Math.min(
    offsetTop,
    Math.max(frame.scrollTop, offsetTop + offsetHeight - frame.clientHeight),
  );
}

// `unfolded` is the number of a word that the user wants to see as well.
function showSentence(unfolded = 0) {
  const { sentence, place, number } = session;
  const [tree, words] = [drawable(sentence, directionOf(place)), wordsOf(sentence)];
  const head = tree.heads[number - 1];
  const wordClasses = words.map((_, index) =>
    index + 1 === number ? "current" : index + 1 === head ? "head" : "",
  );
  const view = {
    above: { ...tree, classes: words.map(arcClass), titles: words.map(percent) },
    wordClasses,
  };
  showText(tree, wordClasses);

  const frame = byId("tree");
  frame.dir = tree.direction;
  const room = frame.clientWidth;
  if (byId("sentence").classList.toggle("whole", byId("whole-tree").checked)) {
    frame.replaceChildren(drawTree(tree, view, room));
  } else {
    const voted = session.alternatives.map((arc) => numberOf(sentence, arc.head));
    const isWord = (each) => each > 0;
    folding.update(tree, room, [number, head, unfolded].filter(isWord), voted.filter(isWord));
    const row = drawRow(
      tree,
      view,
      folding.shown,
      folding.widths,
      frame.clientHeight - WORD_HEIGHT - TOKEN_HEIGHT - 4,
    );
    frame.replaceChildren(element("div", { className: "tree" }, row));
  }
  const arc = frame.querySelector(".arc.current");
  arc.parentNode.append(arc); // on top of the others

  const [before, all] = [place.slot, data.texts.length].map((end) => treebank.sentencesBefore(end));
  byId("sentence-number").textContent =
    `Sentence ${counted(before + place.part + 1)} of ${counted(all)}`;
  const id = commentValue(sentence, "sent_id");
  Object.assign(byId("sentence-id"), { textContent: id && `(${id})`, title: id ?? "" });
}
