// The labels on offer, narrowed down by what is typed.

class LabelPicker {
  constructor(box, list) {
    Object.assign(this, { box, list, highlighted: 0 });
    box.addEventListener("input", () => {
      this.highlighted = this.matches().length ? 0 : -1;
      this.show();
    });
  }

  get typed() {
    return this.box.value.trim();
  }

  known() {
    const added = [...treebank.edited.values()]
      .flat()
      .flatMap(wordsOf)
      .map(({ label }) => label);
    return [
      ...new Set([
        scheme.rootLabel,
        ...scheme.labels,
        ...[...new Set(added)].filter(fitsDependent),
      ]),
    ];
  }

  // An L may come first, as the key that leads to the box.
  matches() {
    const known = this.known();
    const found = matching(known, this.typed);
    return found.length ? found : matching(known, this.typed.replace(/^l/i, ""));
  }

  // A label that is new to the file comes last and is never highlighted unasked: it may be a slip.
  offered() {
    if (!this.typed) return [...scheme.labels].sort();
    return [...new Set([...this.matches(), ...[this.typed].filter(fitsDependent)])];
  }

  step(step) {
    this.highlighted = Math.max(0, Math.min(this.highlighted + step, this.offered().length - 1));
    this.show();
  }

  // Unless `completes`, the label has to be typed in full.
  choice(completes) {
    const label = this.offered()[this.highlighted];
    if (label && (completes || label === this.typed)) return label;
    if (label) throw new Refusal(`Press Enter to take ${label}, or Esc.`);
    const advice = fitsDependent(this.typed)
      ? "new to this file. Click it below to add it"
      : "not a label. Correct it";
    throw new Refusal(`“${this.typed}” is ${advice}, or press Esc.`);
  }

  // The buttons are made anew only when the list changes, so that the next word shows quickly.
  show() {
    const [labels, known] = [this.offered(), this.typed ? this.matches() : scheme.labels];
    const labelButton = (label) => {
      const choose = () => act(() => session.chooseLabel(label), { dropsTyping: ["label"] });
      return button("", choose, label, ...(known.includes(label) ? [] : [note("new")]));
    };
    if (!isSame(labels, this.shown)) this.list.replaceChildren(...labels.map(labelButton));
    this.shown = labels;
    const chosen = this.typed ? this.highlighted : labels.indexOf(session.word.label);
    [...this.list.children].forEach((each, position) =>
      each.classList.toggle("chosen", position === chosen),
    );
  }
}
