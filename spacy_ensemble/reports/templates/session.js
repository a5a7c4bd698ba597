// Where the user is in the queue of arcs, and what each of their actions does.

class Session {
  constructor(data, corrections) {
    this.data = data;
    this.corrections = corrections;
    const words = data.sentences.flatMap(({ forms }, sentence) =>
      forms.map((_, index) => ({ sentence, word: index + 1 })),
    );
    this.queue = data.order.map((index) => words[index]);
    this.restart();
  }

  get sentence() { return this.data.sentences[this.at.sentence]; }
  get tree() { return this.corrections.trees[this.at.sentence]; }
  get head() { return this.tree.heads[this.at.word - 1]; }
  get label() { return this.tree.labels[this.at.word - 1]; }
  get alternatives() { return this.sentence.alternatives[this.at.word - 1]; }

  isChecked({ sentence, word }) {
    return this.corrections.trees[sentence].checked[word - 1];
  }

  restart() {
    this.history = [];
    this.position = 0;
    this.goToUnchecked();
  }

  select(word, sentence = this.at.sentence) {
    if (word < 1 || word > this.data.sentences[sentence].forms.length) return;
    this.at = { sentence, word };
    // Every choice for this word starts from here, so heads tried on the way leave no trace.
    this.before = this.tree;
    this.moved = null;
    this.message = "";
  }

  goTo(position) {
    this.position = Math.max(0, Math.min(position, this.queue.length - 1));
    const { sentence, word } = this.queue[this.position];
    this.select(word, sentence);
  }

  goToUnchecked() {
    for (let step = 0; step < this.queue.length; step++) {
      const position = (this.position + step) % this.queue.length;
      if (!this.isChecked(this.queue[position])) return this.goTo(position);
    }
    this.goTo(this.position);
    this.message = "Every arc is checked. Download the file.";
  }

  save(tree) {
    if (this.history.at(-1)?.tree !== this.before) {
      this.history.push({ ...this.at, position: this.position, tree: this.before });
    }
    this.corrections.replace(this.at.sentence, tree);
  }

  choose(head, label) {
    if (head === this.at.word) return;
    const { tree, moved } = attach(this.before, this.at.word, head, label, this.data.rootLabel);
    this.save(tree);
    this.moved = moved;
    this.message = moved ? "Another word moved to keep this a tree. It comes up next." : "";
  }

  // The word keeps its label. If it has none to keep, a member's may do.
  chooseHead(head) {
    const kept = [this.label, this.before.labels[this.at.word - 1]];
    const voted = this.alternatives.filter((arc) => arc[0] === head).map((arc) => arc[1]);
    const isTelling = (label) =>
      fitsDependent(label, this.data.rootLabel) && label !== UNSPECIFIED_LABEL;
    this.choose(head, [...kept, ...voted].find(isTelling) ?? UNSPECIFIED_LABEL);
  }

  stepHead(step) {
    let head = (this.head > 0 ? this.head : this.at.word) + step;
    if (head === this.at.word) head += step;
    if (head >= 1 && head <= this.sentence.forms.length) this.chooseHead(head);
  }

  chooseLabel(label) {
    if (this.head > 0) this.choose(this.head, label);
    else this.message = this.head ? "Pick a head first." : "The root's label is fixed.";
  }

  takeAlternative(number) {
    if (number >= this.alternatives.length) return;
    this.choose(...this.alternatives[number]);
    this.confirm();
  }

  confirm() {
    if (this.head < 0) {
      this.message = "Pick a head first, or skip this word.";
      return;
    }
    const checked = this.tree.checked.with(this.at.word - 1, true);
    this.save({ ...this.tree, checked });
    if (!this.moved) return this.goToUnchecked();
    this.select(this.moved);
    this.message = "Your last change moved this word. Check its head and label.";
  }

  undo() {
    const last = this.history.pop();
    if (!last) return;
    this.corrections.replace(last.sentence, last.tree);
    this.position = last.position;
    this.select(last.word, last.sentence);
  }

  // Another tab saved corrections for the same file.
  catchUp() {
    this.corrections.load();
    this.history = [];
    this.select(this.at.word);
  }
}
