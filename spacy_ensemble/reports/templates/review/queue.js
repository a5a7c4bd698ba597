// The order in which words come up. Placeholders go first, until they are checked or skipped.

class Queue {
  constructor(treebank, { lengths, order }) {
    this.treebank = treebank;
    const keys = lengths.flatMap((length, slot) =>
      wordRange(1, length).map((id) => keyOf(slot, id)),
    );
    this.leastCertainFirst = order.map((index) => keys[index]);
    this.skipped = new Set();
    this.arrange(false, "");
  }

  // Search results come in the order of the text.
  arrange(isInTextOrder, query) {
    let keys = this.leastCertainFirst;
    if (isInTextOrder || query) {
      const sentences = this.treebank.sentences();
      keys = (query ? search(sentences, query) : sentences.flatMap(wordsOf)).map(({ key }) => key);
    }
    if (!keys.length) throw new Refusal(`Nothing fits “${query}”.`);
    Object.assign(this, { keys, isInTextOrder, query, position: 0 });
  }

  waiting() {
    return [...this.treebank.placeholders].filter((key) => !this.skipped.has(key));
  }

  // Goes on from this word, if it is in the queue.
  moveTo(key) {
    const position = this.keys.indexOf(key);
    if (position >= 0) this.position = position;
  }

  // The next word that still exists, or null at the end.
  step(step) {
    for (let position = this.position + step; position in this.keys; position += step) {
      if (this.treebank.find(this.keys[position])) return this.keys[(this.position = position)];
    }
    return null;
  }

  nextUnchecked() {
    const [waiting] = this.waiting();
    if (waiting) return waiting;
    const { checked, words } = this.treebank.totals;
    for (let step = 0; checked < words && step < this.keys.length; step++) {
      const position = (this.position + step) % this.keys.length;
      const place = this.treebank.find(this.keys[position]);
      if (place && !isChecked(place.word)) return this.keys[(this.position = position)];
    }
    return this.query ? null : [...this.treebank.placeholders][0];
  }
}
