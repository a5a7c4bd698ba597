// The word in hand, and what each of the user's actions does to it.

class Session {
  constructor(treebank, steps, queue) {
    Object.assign(this, { treebank, steps, queue, message: "" });
    this.select(queue.keys.find((key) => treebank.find(key)));
    this.advance();
  }

  get sentence() {
    return this.place.sentence;
  }
  get word() {
    return this.place.word;
  }
  get key() {
    return this.word.key;
  }
  get number() {
    return numberOf(this.sentence, this.key);
  }
  get alternatives() {
    return alternativesOf(this.sentence, this.word);
  }

  select(key) {
    this.place = this.treebank.find(key);
    this.beforeTrying = null;
    if (this.queue.isInTextOrder || this.queue.query) this.queue.moveTo(key);
  }

  // After a change from elsewhere, which may have joined the word in hand to another.
  catchUp(key = this.key) {
    const before = { slot: this.place.slot, part: -1 };
    const place =
      this.treebank.find(key) ??
      this.treebank.neighbour(before, 1) ??
      this.treebank.neighbour(before, -1);
    this.select(place.word.key);
  }

  advance() {
    const key = this.queue.nextUnchecked();
    if (key) this.select(key);
    else
      this.message = this.queue.query
        ? "Every match is checked."
        : "Every arc is checked. Download the file.";
  }

  skip() {
    this.queue.skipped.add(this.key);
    this.select(this.queue.waiting()[0] ?? this.queue.step(1) ?? this.key);
  }

  back() {
    const inQueue = this.queue.keys[this.queue.position];
    const isAside = inQueue !== this.key && this.treebank.find(inQueue);
    this.select(isAside ? inQueue : (this.queue.step(-1) ?? this.key));
  }

  stepWord(step) {
    this.select(wordsOf(this.sentence)[this.number - 1 + step]?.key ?? this.key);
  }

  stepSentence(step) {
    this.select(this.treebank.neighbour(this.place, step)?.word.key ?? this.key);
  }

  arrange(isInTextOrder, query) {
    this.queue.arrange(isInTextOrder, query);
    if (query) this.select(this.queue.keys[0]);
    else if (isInTextOrder) this.select(wordsOf(this.sentence)[0].key);
    else this.advance();
  }

  // Puts `sentences` in place of the one in hand, and takes away the one at `removed`.
  commit(sentences, { amends = false, removed = null } = {}) {
    const { slot, part } = this.place;
    const changes = new Map();
    if (removed)
      changes.set(removed.slot, this.treebank.slot(removed.slot).toSpliced(removed.part, 1));
    const current = changes.get(slot) ?? this.treebank.slot(slot);
    changes.set(slot, current.toSpliced(part, 1, ...sentences.map(withSoundGraph)));
    if (!amends && isSame(changes.get(slot), this.treebank.slot(slot))) return;
    const placeholders = new Set(this.treebank.placeholders);
    this.steps.record([...changes], this.key, amends);
    for (const key of this.treebank.placeholders)
      if (!placeholders.has(key)) this.queue.skipped.delete(key);
    this.select(this.key);
  }

  // The choices for one arc are one step, and each starts afresh: heads tried leave no trace.
  choose(head, label, isPersonsLabel = true) {
    if (head === this.key) throw new Refusal("A word cannot be its own head.");
    const before = this.beforeTrying ?? this.sentence;
    let sentence = attach(before, this.key, head, label);
    if (sentence === before && !this.beforeTrying) return;
    const word = nodeOf(sentence, this.key);
    if (sentence !== before && (head === ROOT || (isPersonsLabel && word.label === label))) {
      sentence = withNodes(sentence, withMark(word, "Arc", true));
    }
    this.commit([sentence], { amends: Boolean(this.beforeTrying) });
    this.beforeTrying = before;
    const other = wordsOf(sentence).find(
      (each) => each.key !== this.key && each !== nodeOf(before, each.key),
    );
    if (other) this.message = `“${other.form}” moved to keep this a tree. It comes up next.`;
  }

  // The word keeps its label. Without one it borrows a member's, which the user has yet to confirm.
  chooseHead(head) {
    const old = nodeOf(this.beforeTrying ?? this.sentence, this.key);
    const kept = (isChecked(this.word) ? [this.word, old] : [old]).find(({ label }) =>
      fitsDependent(label),
    );
    const voted = this.alternatives.find((arc) => arc.head === head);
    this.choose(
      head,
      (kept ?? voted)?.label ?? UNSPECIFIED_LABEL,
      Boolean(kept) && kept.label !== UNSPECIFIED_LABEL,
    );
  }

  stepHead(step) {
    let number = (numberOf(this.sentence, this.word.head) || this.number) + step;
    if (number === this.number) number += step;
    const head = wordsOf(this.sentence)[number - 1];
    if (head) this.chooseHead(head.key);
  }

  chooseLabel(label) {
    if (label === scheme.rootLabel) return this.chooseHead(ROOT);
    if (this.word.head === OPEN || this.word.head === ROOT)
      throw new Refusal("Pick a head first, and then the label.");
    this.choose(this.word.head, label);
  }

  takeAlternative(index) {
    const { head, label } = this.alternatives[index] ?? {};
    if (!head) return;
    this.choose(head, label);
    if (head === ROOT || this.word.label === label) this.confirm();
    else this.message = `${label} does not fit here. Pick a label.`;
  }

  vouchFor(words) {
    const unfinished = words.find(({ head, label }) => head === OPEN || label === BLANK);
    if (unfinished) throw new Refusal(`“${unfinished.form}” needs a head and a label first.`);
    const checked = words.map((word) => withMark(word, "Arc", true));
    this.commit([withNodes(this.sentence, ...checked)], { amends: Boolean(this.beforeTrying) });
  }

  confirm(words = [this.word]) {
    this.vouchFor(words);
    this.advance();
  }

  setMark(mark, isSet) {
    if (mark === "Arc" && isSet) return this.vouchFor([this.word]);
    // The confidence of an arc that came checked is not the parser's.
    const cameChecked = mark === "Arc" && isChecked(this.treebank.original(this.key) ?? {});
    this.commit([
      withNodes(
        this.sentence,
        cameChecked ? asPlaceholder(this.word) : withMark(this.word, mark, isSet),
      ),
    ]);
  }

  setField(field, mark, value) {
    this.commit([withNodes(this.sentence, withMark({ ...this.word, [field]: value }, mark, true))]);
  }

  reset() {
    this.commit([resetArc(this.sentence, this.key, (key) => this.treebank.original(key))]);
  }

  splitWord(typed, wantsMultiword) {
    this.commit([splitWord(this.sentence, this.key, typed, wantsMultiword)]);
  }

  joinWords() {
    this.commit([joinWords(this.sentence, this.key)]);
  }

  splitSentence() {
    const sentences = [...this.treebank.sentences(), ...this.treebank.originals.flat()];
    const ids = new Set(sentences.map((sentence) => commentValue(sentence, "sent_id")));
    this.commit(splitSentence(this.sentence, this.key, ids));
  }

  joinSentences() {
    const next = this.treebank.neighbour(this.place, 1);
    if (!next) throw new Refusal("This is the last sentence.");
    this.commit([joinSentences(this.sentence, next.sentence)], { removed: next });
  }

  // `direction` is "undo" or "redo".
  retrace(direction) {
    this.catchUp(this.steps[direction]());
    if (this.queue.keys.lastIndexOf(this.key, this.queue.position) >= 0)
      this.queue.moveTo(this.key);
  }

  discard() {
    const slots = [...this.treebank.edited.keys()];
    this.steps.record(
      slots.map((slot) => [slot, this.treebank.originalSlot(slot)]),
      this.key,
      false,
    );
    this.catchUp();
    this.arrange(false, "");
  }
}
