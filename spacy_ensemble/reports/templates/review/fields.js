// The boxes in which one types. What is typed is taken before the next action, or that action is
// refused, so it is never lost and never lands on another word.

const ARC_FIELDS = ["head", "label"];
const TAG_FIELDS = {
  upos: ["Upos", cleanTag],
  feats: ["Feats", cleanFeatures],
  lemma: ["Lemma", cleanLemma],
};
const FIELDS = [...ARC_FIELDS, ...Object.keys(TAG_FIELDS)];

const labelPicker = new LabelPicker(byId("label"), byId("labels"));
const isTyped = (field) => byId(field).value.trim() !== byId(field).defaultValue;
const dropTyping = (field) => (byId(field).value = byId(field).defaultValue);

function takeField(field, completes) {
  const typed = byId(field).value;
  if (field === "label") {
    session.chooseLabel(labelPicker.choice(completes));
  } else if (field === "head") {
    const head = [ROOT, ...wordsOf(session.sentence).map(({ key }) => key)][Number(typed)];
    if (!head) throw new Refusal(`No word has the number ${typed}. Correct it, or press Esc.`);
    session.chooseHead(head);
  } else {
    const [mark, clean] = TAG_FIELDS[field];
    session.setField(
      field,
      mark,
      isTyped(field) || field === "upos" ? clean(typed) : session.word[field],
    );
  }
  dropTyping(field);
}

function showFields(keepsTyping) {
  const { word, sentence } = session;
  for (const field of FIELDS) {
    const isKept = keepsTyping && isTyped(field);
    byId(field).defaultValue =
      field in TAG_FIELDS && word[field] !== BLANK ? word[field].trim() : "";
    if (!isKept) dropTyping(field);
  }
  byId("head").placeholder = word.head === OPEN ? "?" : numberOf(sentence, word.head);
  byId("label").placeholder = word.head === OPEN ? "?" : word.label;
  for (const box of document.querySelectorAll("[data-mark]"))
    box.checked = isChecked(word, box.dataset.mark);
  labelPicker.show();
}
