// Who vouches for a word's annotation: a person, the parser, or nobody.

const MARKS = ["Arc", "Upos", "Feats", "Lemma"];
// The confidence of an arc that the page made up. It puts the arc first in the next review too.
const NO_CONFIDENCE = "0.000";

const marksOf = (word) => word.checked?.split(",") ?? [];
const isChecked = (word, mark = "Arc") =>
  marksOf(word).includes(mark) && (mark !== "Arc" || word.head !== OPEN);
const isPlaceholder = (word) => word.confidence === NO_CONFIDENCE && !isChecked(word);
const asPlaceholder = (word) => ({ ...withMark(word, "Arc", false), confidence: NO_CONFIDENCE });

// Parsers give no confidence to a person's arc, so unchecking one leaves a placeholder.
function withMark(word, mark, isSet) {
  const marks = MARKS.filter((each) => (each === mark ? isSet : marksOf(word).includes(each)));
  const marked = { ...word, checked: marks.join(",") || null };
  if (mark !== "Arc") return marked;
  if (!isSet) return { ...marked, confidence: word.confidence ?? NO_CONFIDENCE };
  return word.confidence === NO_CONFIDENCE ? { ...marked, confidence: null } : marked;
}
