// Undo and redo. A step takes back this tab's change alone, and leaves other tabs' work in place.

class Steps {
  constructor(treebank, store) {
    Object.assign(this, { treebank, store, done: [], undone: [] });
  }

  apply(changes) {
    this.treebank.replace(changes);
    this.store.save(changes.map(([slot]) => slot));
  }

  // `key` is the word in hand. With `amends`, the change becomes part of the last step.
  record(changes, key, amends) {
    const before = amends
      ? this.done.pop().before
      : changes.map(([slot]) => [slot, this.treebank.slot(slot)]);
    this.done.push({ before, after: changes, key });
    this.undone = [];
    this.apply(changes);
  }

  undo() {
    return this.move(this.done, this.undone, "after", "before");
  }

  redo() {
    return this.move(this.undone, this.done, "before", "after");
  }

  move(source, target, from, to) {
    const step = source.pop();
    if (!step) throw new Refusal("There is no such step.");
    const changes = step[to].map(([slot, wanted], at) => [
      slot,
      merged(this.treebank.slot(slot), step[from][at][1], wanted),
    ]);
    if (changes.some(([, sentences]) => !sentences)) {
      throw new Refusal(
        "Another tab has changed these words since, so this one step is passed over.",
      );
    }
    this.apply(changes);
    target.push(step);
    return step.key;
  }
}

// A slot's `current` sentences with the change from `expected` to `wanted`, or null if they clash.
function merged(current, expected, wanted) {
  if (isSame(current, expected)) return wanted;
  const keys = (sentences) => sentences.map(({ nodes }) => nodes.map(({ key }) => key));
  if (![expected, wanted].every((sentences) => isSame(keys(sentences), keys(current)))) return null;
  const sentences = current.map((sentence, part) => {
    const changed = wanted[part].nodes.filter(
      (node, at) => !isSame(node, expected[part].nodes[at]),
    );
    const isFree = changed.every(({ key }) =>
      isSame(nodeOf(sentence, key), nodeOf(expected[part], key)),
    );
    return isFree && withNodes(sentence, ...changed);
  });
  return sentences.every((sentence) => sentence && isTree(sentence))
    ? sentences.map(withSoundGraph)
    : null;
}
