// The worst sentences, and the example sentences behind each count.

const EXAMPLES_AT_ONCE = 10;
const PAPER_WIDTH = 860; // pixels of tree, which shrink to fit between A4's margins
const dialog = byId("examples");

function addCards(frame, cards) {
  frame.append(...cards);
  for (const card of cards) card.draw(frame.clientWidth);
}

function showWorst() {
  const parser = byId("worst-of").selectedIndex;
  byId("worst-cards").replaceChildren(data.worst[parser].length ? "" : "No errors.");
  addCards(
    byId("worst-cards"),
    data.worst[parser].map((index) => sentenceCard(index, parser)),
  );
}

function showExamples({ parser, title, words, sentence }) {
  const frame = byId("example-cards");
  const card = (word, showsTree) => {
    const index = data.starts.findLastIndex((start) => start <= word);
    return sentenceCard(index, parser, { word: word - data.starts[index] + 1, showsTree });
  };
  const showMore = () => {
    const shown = frame.children.length;
    const next = words
      ?.slice(shown, shown + EXAMPLES_AT_ONCE)
      .map((word, at) => card(word, shown + at === 0));
    addCards(frame, next ?? [sentenceCard(sentence, parser)]);
    byId("more-examples").hidden = !(frame.children.length < words?.length);
  };
  byId("examples-title").textContent = words ? `${title} (${counted(words.length)})` : title;
  byId("more-examples").onclick = showMore;
  frame.replaceChildren();
  dialog.showModal();
  showMore();
  dialog.scrollTop = 0;
}

function redraw(width) {
  for (const card of document.querySelectorAll(".sentence"))
    card.draw(width ?? card.parentNode.clientWidth);
}

document.addEventListener("click", (event) => {
  if (event.target === dialog) return dialog.close();
  const link = event.target.closest("[data-examples]");
  if (!link) return;
  event.preventDefault();
  showExamples(data.lists[link.dataset.examples]);
});
dialog.onclose = () => dialog.open || byId("example-cards").replaceChildren();
byId("worst-of").onchange = showWorst;
addEventListener("resize", () => matchMedia("print").matches || redraw());
addEventListener("beforeprint", () => redraw(PAPER_WIDTH));
addEventListener("afterprint", () => redraw());
showWorst();
