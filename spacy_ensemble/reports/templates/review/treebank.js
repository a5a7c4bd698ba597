// The file as it stands now. Each sentence of the input has a slot, which holds several sentences
// after a split and none after a join. Sentences are read on first use, so long files open at once.

const EDITABLE = ["form", "lemma", "upos", "feats", "head", "label"];

class Treebank {
  constructor({ texts, totals }) {
    this.texts = texts;
    this.totals = { ...totals, changed: 0 };
    this.originals = [];
    this.edited = new Map();
    this.slotOfKey = new Map(); // for the words of edited slots
    this.placeholders = new Set(); // the keys of those made on this page
  }

  originalSlot(slot) {
    return (this.originals[slot] ??= [readSentence(this.texts[slot], slot)]);
  }

  // The word as the input has it. One that was split off has none.
  original(key) {
    return nodeOf(this.originalSlot(parseInt(key))[0], key);
  }

  slot(slot) {
    return this.edited.get(slot) ?? this.originalSlot(slot);
  }

  sentences() {
    return this.texts.flatMap((_, slot) => this.slot(slot));
  }

  // Where a word is now, or null if it was joined to another.
  find(key) {
    const slot = this.slotOfKey.get(key) ?? parseInt(key);
    const part = this.slot(slot).findIndex((sentence) => nodeOf(sentence, key));
    const sentence = this.slot(slot)[part];
    return sentence ? { slot, part, sentence, word: nodeOf(sentence, key) } : null;
  }

  // The first word of the sentence before (-1) or after (1), or null.
  neighbour({ slot, part }, step) {
    let sentence = this.slot(slot)[part + step];
    while (!sentence && (slot += step) in this.texts)
      sentence = this.slot(slot).at(step < 0 ? -1 : 0);
    return sentence ? this.find(wordsOf(sentence)[0].key) : null;
  }

  sentencesBefore(end) {
    const extra = ([slot, sentences]) => (slot < end ? sentences.length - 1 : 0);
    return [...this.edited].reduce((sum, entry) => sum + extra(entry), end);
  }

  isChanged(word) {
    const old = this.original(word.key);
    return EDITABLE.some((field) => word[field] !== old?.[field]);
  }

  // `changes` holds pairs of a slot and its new sentences.
  replace(changes) {
    for (const [slot] of changes) this.count(slot, -1);
    for (const [slot, sentences] of changes) {
      if (isSame(sentences, this.originalSlot(slot))) this.edited.delete(slot);
      else this.edited.set(slot, sentences);
      this.count(slot, 1);
    }
  }

  count(slot, sign) {
    for (const word of this.slot(slot).flatMap(wordsOf)) {
      this.totals.words += sign;
      this.totals.checked += sign * isChecked(word);
      this.totals.changed += sign * this.isChanged(word);
      this.totals.open += sign * (word.head === OPEN);
      if (sign > 0) {
        this.slotOfKey.set(word.key, slot);
        if (isPlaceholder(word) && !isSame(word, this.original(word.key)))
          this.placeholders.add(word.key);
      } else {
        this.placeholders.delete(word.key);
      }
    }
  }

  // Sentences that nobody touched come back byte for byte.
  toConllu() {
    return this.texts
      .map((text, slot) => this.edited.get(slot)?.map(writeSentence).join("") ?? text)
      .join("");
  }
}
