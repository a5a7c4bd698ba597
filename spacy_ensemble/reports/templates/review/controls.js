// Turns clicks, and what happens in other tabs, into actions.

// The page changes under a double click, so its second half is dropped.
document.addEventListener(
  "click",
  (event) => {
    const control = event.target.closest("button, [data-word], .gap");
    if (event.detail < 2 || !control || REPEATABLE.test(control.dataset.action)) return;
    event.stopPropagation();
    event.preventDefault();
  },
  { capture: true },
);

// A clicked control must not take the focus, or the next Enter would press it again.
document.addEventListener("mousedown", (event) => {
  if (
    event.target.closest("dialog") ||
    !event.target.closest("button, [data-word], .gap, [type=checkbox]")
  )
    return;
  event.preventDefault();
  if (!FIELDS.includes(document.activeElement.id)) document.activeElement.blur();
});

for (const control of document.querySelectorAll("[data-action]")) {
  control.onclick = () => act(...ACTIONS[control.dataset.action]);
}

for (const box of document.querySelectorAll("[data-mark]")) {
  box.onchange = () => {
    const { checked } = box;
    act(() => session.setMark(box.dataset.mark, checked));
  };
}

byId("sentence").onclick = ({ target }) => {
  if (target.matches(".gap")) return showSentence(Number(target.dataset.nearest));
  const word = wordsOf(session.sentence)[target.closest("[data-word]")?.dataset.word - 1];
  if (word && isPickingHead) act(() => session.chooseHead(word.key), PICKING);
  else if (word) act(() => session.select(word.key));
};

byId("head").onfocus = () => {
  pickHead();
  show(true);
};

byId("head").onblur = () => {
  isPickingHead = false;
  document.body.classList.remove("picking");
  byId("message").textContent = "";
};

byId("split-form").onsubmit = ({ submitter }) => {
  if (submitter.value)
    act(() => session.splitWord(byId("pieces").value, byId("as-multiword").checked));
};

function arrangeQueue() {
  const [isInTextOrder, query] = [byId("order").value === "text", byId("search").value.trim()];
  act(() => {
    session.arrange(isInTextOrder, query);
    document.activeElement.blur();
  });
}

byId("search").onkeydown = (event) => {
  if (event.key === "Escape") byId("search").value = "";
  if (event.repeat || event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  if (byId("search").value.trim() || queue.query) arrangeQueue();
  else byId("search").blur();
};

byId("search").oninput = () => {
  if (!byId("search").value && queue.query) act(() => session.arrange(queue.isInTextOrder, ""));
};

byId("order").onchange = () => {
  byId("search").value = "";
  arrangeQueue();
};

byId("whole-tree").onchange = ({ target }) => {
  target.blur();
  showSentence();
};

addEventListener("resize", () => showSentence());

addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(store.prefix)) return;
  const inHand = session.key;
  store.load();
  session.catchUp();
  show(session.key === inHand);
});

addEventListener("beforeunload", (event) => {
  if (store.hasFailed && treebank.edited.size) event.preventDefault();
});

show();
