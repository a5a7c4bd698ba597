// What the buttons and keys do, by name, and the one way in which an action is run and shown.

let isPickingHead = false;
// A root or an open word can take its typed label only once it has a head.
const PICKING = { dropsTyping: ["head"], leavesTyping: ["label"] };

function show(keepsTyping = false) {
  document.body.classList.toggle("picking", isPickingHead);
  showStatus();
  showArc();
  showFields(keepsTyping);
  showQueue();
  showSentence(); // last, since it measures the page
}

// `dropsTyping` names the fields that the action overrides, and `leavesTyping` those that wait for
// the next one. With `completes`, a label that is typed in part stands for the highlighted one.
function act(action, { dropsTyping = [], leavesTyping = [], completes = false } = {}) {
  session.message = "";
  dropsTyping.forEach(dropTyping);
  try {
    for (const field of FIELDS.filter(isTyped))
      if (!leavesTyping.includes(field)) takeField(field, completes);
    isPickingHead = false;
    if (FIELDS.includes(document.activeElement.id)) document.activeElement.blur();
    action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    session.message = error.message;
  }
  show(true);
}

function download() {
  offerFile(`${data.name}.reviewed.conllu`, treebank.toConllu(), "text/plain");
  if (treebank.totals.open) session.message = "Some heads are still open, and are written as _.";
}

function pickHead() {
  isPickingHead = true;
  session.message = "Click the head, in the tree or in the text. Esc cancels.";
}

function askForPieces() {
  byId("pieces").value = session.word.form;
  byId("split-dialog").showModal();
}

function discard() {
  if (!confirm("Discard all that you did on this page?")) return;
  byId("search").value = "";
  session.discard();
}

// The arrows follow the screen.
const onScreen = (step) => (directionOf(session.place) === "rtl" ? -step : step);

// Each is the arguments of `act`.
const ACTIONS = {
  confirm: [() => session.confirm(), { completes: true }],
  confirmSentence: [() => session.confirm(wordsOf(session.sentence)), { completes: true }],
  skip: [() => session.skip()],
  back: [() => session.back()],
  pickHead: [pickHead, PICKING],
  makeRoot: [() => session.chooseHead(ROOT), { dropsTyping: ARC_FIELDS }],
  headLeft: [() => session.stepHead(onScreen(-1))],
  headRight: [() => session.stepHead(onScreen(1))],
  wordLeft: [() => session.stepWord(onScreen(-1))],
  wordRight: [() => session.stepWord(onScreen(1))],
  previousSentence: [() => session.stepSentence(-1)],
  nextSentence: [() => session.stepSentence(1)],
  reset: [() => session.reset(), { dropsTyping: ARC_FIELDS }],
  uncheck: [() => session.setMark("Arc", false)],
  undo: [() => session.retrace("undo"), { dropsTyping: FIELDS }],
  redo: [() => session.retrace("redo"), { dropsTyping: FIELDS }],
  cancel: [() => {}, { dropsTyping: FIELDS }],
  splitWord: [askForPieces],
  joinWords: [() => session.joinWords()],
  splitSentence: [() => session.splitSentence()],
  joinSentences: [() => session.joinSentences()],
  search: [() => byId("search").select()],
  download: [download],
  discard: [discard, { dropsTyping: FIELDS }],
};

// A held key or a double click repeats only these. Any other would hit a word not yet seen.
const REPEATABLE = /^(skip|back|undo|redo|(head|word)(Left|Right)|(previous|next)Sentence)$/;
