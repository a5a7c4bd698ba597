// Finds words. Every term must fit the word's form, lemma, label, tag or sent_id, or just the one
// that it names, as in `label=case`. Where nothing fits in full, parts count too.

// Lower-case İ keeps its dot as a mark of its own, which nobody types.
const folded = (text) => text.normalize().toLowerCase().replaceAll("i\u0307", "i");

const SEARCHED = new Map([
  ["word", (word) => [word.form, word.token?.form]],
  ["lemma", (word) => [word.lemma]],
  ["label", (word) => [word.label, baseLabel(word.label)]],
  ["tag", (word) => [word.upos]],
  ["sent_id", (_, id) => [id]],
]);

function search(sentences, query) {
  const terms = folded(query)
    .replace(/^#\s*(?=sent_id)/, "")
    .replace(/\s+=\s+/g, "=")
    .split(/\s+/)
    .map((term) => {
      const [name, ...value] = term.split("=");
      const isNamed = value.length && SEARCHED.has(name);
      return isNamed ? [[SEARCHED.get(name)], value.join("=")] : [[...SEARCHED.values()], term];
    });
  const find = (fits) => {
    // Most values come up many times.
    const tests = terms.map(([fields, sought]) => {
      const known = new Map();
      const test = (value) =>
        known.get(value) ?? known.set(value, !!value && fits(folded(value), sought)).get(value);
      return (word, id) => fields.some((field) => field(word, id).some(test));
    });
    return sentences.flatMap((sentence) => {
      const id = commentValue(sentence, "sent_id");
      return wordsOf(sentence).filter((word) => tests.every((test) => test(word, id)));
    });
  };
  const exact = find((value, sought) => value === sought);
  return exact.length ? exact : find((value, sought) => value.includes(sought));
}
