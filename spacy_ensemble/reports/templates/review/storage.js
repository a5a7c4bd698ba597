// Keeps the work in the browser, where other tabs on the same file see it too. Each edited slot
// has an entry with just what differs from the input, since browsers grant only a few megabytes.

class Store {
  constructor(treebank, fingerprint) {
    this.treebank = treebank;
    this.prefix = `spacy-ensemble-2:${fingerprint}:`;
    this.seen = new Map(); // by slot, the entry that the treebank agrees with
    this.hasFailed = false;
  }

  // After a failure nothing more is stored, so what is there stays a whole, earlier state.
  attempt(action) {
    try {
      if (!this.hasFailed) action();
    } catch {
      this.hasFailed = true;
    }
  }

  entries(prefix) {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return new Map(
      keys.map((key) => [Number(key.slice(prefix.length)), localStorage.getItem(key)]),
    );
  }

  // A word that was split off is stored as it differs from the word that it came from.
  source(key) {
    return this.treebank.original(key.split("+")[0]);
  }

  pack(slot) {
    const packNode = (node) => {
      const source = this.source(node.key);
      const changes = Object.entries(node).filter(
        ([field, value]) => !isSame(value, source[field]),
      );
      return changes.length ? { key: node.key, ...Object.fromEntries(changes) } : node.key;
    };
    const [{ comments: old }] = this.treebank.originalSlot(slot);
    const sentences = this.treebank.edited.get(slot)?.map(({ comments, nodes }) => ({
      comments: isSame(comments, old) ? undefined : comments,
      nodes: nodes.map(packNode),
    }));
    return JSON.stringify(sentences);
  }

  unpack(slot, entry) {
    const original = this.treebank.originalSlot(slot);
    if (entry === undefined) return original;
    return JSON.parse(entry).map(({ comments = original[0].comments, nodes }) => ({
      comments,
      nodes: nodes.map((node) =>
        node.key ? { ...this.source(node.key), ...node } : this.source(node),
      ),
    }));
  }

  write(slot, entry) {
    if (entry === undefined) localStorage.removeItem(this.prefix + slot);
    else localStorage.setItem(this.prefix + slot, entry);
  }

  // A join changes two slots, and half of it would lose words. So all are stored, or none.
  save(slots) {
    this.attempt(() => {
      const entries = slots.map((slot) => [slot, this.pack(slot)]);
      try {
        for (const entry of entries) this.write(...entry);
      } catch (error) {
        for (const slot of slots) this.write(slot, undefined);
        for (const slot of slots) this.write(slot, this.seen.get(slot));
        throw error;
      }
      for (const entry of entries) this.seen.set(...entry);
    });
  }

  // Takes in what an earlier visit or another tab has stored.
  load() {
    this.attempt(() => {
      const stored = this.entries(this.prefix);
      const slots = [...new Set([...stored.keys(), ...this.seen.keys()])];
      const news = slots.filter((slot) => stored.get(slot) !== this.seen.get(slot));
      this.treebank.replace(news.map((slot) => [slot, this.unpack(slot, stored.get(slot))]));
      this.seen = stored;
    });
  }

  // Pages of release 0.1 stored `[index, head, label, isConfirmed]` for each touched word.
  takeOverFirstFormat(fingerprint) {
    this.attempt(() => {
      const prefix = `spacy-ensemble:${fingerprint}:`;
      for (const [slot, entry] of this.entries(prefix)) {
        if (this.treebank.edited.has(slot)) continue;
        const [sentence] = this.treebank.slot(slot);
        const words = JSON.parse(entry).map(([index, number, label, isConfirmed]) => {
          const [word, head] = [
            wordsOf(sentence)[index],
            number < 0 ? OPEN : keyOf(slot, `${number}`),
          ];
          const isKept = head === word.head && label === word.label;
          return withMark(isKept ? word : moved(word, head, label), "Arc", isConfirmed);
        });
        this.treebank.replace([[slot, [withSoundGraph(withNodes(sentence, ...words))]]]);
        this.save([slot]);
        if (!this.hasFailed) localStorage.removeItem(prefix + slot);
      }
    });
  }
}
