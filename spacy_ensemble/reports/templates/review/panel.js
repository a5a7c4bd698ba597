// Shows the arc in hand, the members' choices, the queue, the counts.

const QUEUE_ROWS = 16;

const button = (className, onclick, ...children) =>
  element("button", { className, tabIndex: -1, onclick }, ...children);

function wordName(key) {
  return isolated(nodeOf(session.sentence, key)?.form ?? (key === ROOT ? "ROOT" : "?"));
}

function describeArc(word) {
  if (isChecked(word)) return "Checked by a person.";
  if (isPlaceholder(word)) return "Nobody has chosen this arc yet. Check its head and label.";
  return word.confidence === null ? "" : `The parser was ${percent(word)} sure.`;
}

function showArc() {
  const { word, sentence } = session;
  const bold = (child) => element("b", {}, child);
  byId("arc").replaceChildren(
    bold(wordName(word.key)),
    note(" depends on "),
    bold(wordName(word.head)),
    note(" as "),
    bold(isolated(word.head === OPEN ? "?" : word.label)),
  );
  byId("confidence").textContent = describeArc(word);
  const choices = session.alternatives.map(({ head, label, members }, index) =>
    button(
      head === word.head && label === word.label ? "chosen" : "",
      () => act(() => session.takeAlternative(index), { dropsTyping: ARC_FIELDS }),
      element("kbd", {}, index + 1),
      wordName(head),
      note(`#${numberOf(sentence, head)}`),
      isolated(label),
      note(members.join(", ")),
    ),
  );
  byId("alternatives").replaceChildren(...choices);
}

function queueRow(key, position) {
  const { word } = treebank.find(key) ?? {};
  if (!word) return [];
  const state = isChecked(word)
    ? "✓"
    : word.head === OPEN
      ? "open"
      : isPlaceholder(word)
        ? "new"
        : percent(word);
  const go = () => {
    queue.position = position;
    session.select(key);
  };
  return button(
    key === session.key ? "chosen" : "",
    () => act(go),
    isolated(word.form),
    note(state),
  );
}

function showQueue() {
  const { keys, position, query } = queue;
  const waiting = queue.waiting().slice(0, QUEUE_ROWS / 2);
  const first = Math.max(0, position - 4);
  const rows = keys
    .slice(first, first + QUEUE_ROWS)
    .flatMap((key, at) => queueRow(key, first + at));
  byId("queue").replaceChildren(
    ...[...waiting.flatMap((key) => queueRow(key, position)), ...rows].slice(0, QUEUE_ROWS),
  );
  byId("matches").textContent =
    query && `Match ${counted(position + 1)} of ${counted(keys.length)}`;
  byId("order").value = queue.isInTextOrder ? "text" : "confidence";
}

function showStatus() {
  const { checked, words, changed, open } = treebank.totals;
  byId("progress").textContent =
    `${counted(checked)} of ${counted(words)} checked, ${counted(changed)} changed, ${counted(open)} open`;
  byId("message").textContent = session.message;
  byId("not-saved").hidden = !store.hasFailed;
  byId("undo").disabled = !steps.done.length;
  byId("redo").disabled = !steps.undone.length;
}
