// Splits and joins words. The sentence's text stays as it is.

const SPACING = ["SpaceAfter", "SpacesAfter"];

const numberOf = (sentence, key) => wordsOf(sentence).findIndex((word) => word.key === key) + 1;
const tokenAt = (sentence, number) => tokensOf(sentence).find(({ last }) => number <= last);
const withSpacingOf = (source, misc) =>
  SPACING.reduce((cell, name) => withMisc(cell, name, miscValue(source, name)), misc);

// The members voted on other words, so their votes go.
function renumbered({ comments, nodes }) {
  return {
    comments: comments.filter(
      (line) => !["arc_members", "tree_confidence"].includes(commentName(line)),
    ),
    nodes: nodes.map((node) => ({ ...node, misc: withMisc(node.misc, "ArcVotes", null) })),
  };
}

// A word with another form, on which nothing is checked yet.
function reformed(word, form) {
  return asPlaceholder({
    ...word,
    form,
    lemma: word.lemma === BLANK ? BLANK : form,
    checked: null,
  });
}

function withTokenSize(sentence, { first, last }, change) {
  const holder = wordsOf(sentence)[first - 1];
  return withNodes(sentence, {
    ...holder,
    token: { ...holder.token, size: last - first + 1 + change },
  });
}

// Whether a space follows each piece, or null unless the pieces spell the form.
function spacesAfter(form, pieces) {
  const spaces = [];
  for (const piece of pieces) {
    if (!form.startsWith(piece)) return null;
    const rest = form.slice(piece.length);
    form = rest.trimStart();
    spaces.push(form !== rest);
  }
  return form ? null : spaces;
}

// Pieces that do not spell the word, such as "de le" for "du", make a multiword token.
function splitWord(sentence, key, typed, wantsMultiword) {
  const { form } = nodeOf(sentence, key);
  // Pieces are composed as UD asks, unless the word itself is not.
  const pieces = (form === form.normalize() ? typed.normalize() : typed)
    .split(/\s+/)
    .filter(Boolean);
  const token = tokenAt(sentence, numberOf(sentence, key));
  const isInside = token.first < token.last;
  if (pieces.length < (isInside ? 1 : 2))
    throw new Refusal("Put a space where the word is to be split.");
  if (isInside) sentence = withTokenSize(sentence, token, pieces.length - 1);
  const word = nodeOf(sentence, key);
  const spaces = !isInside && !wantsMultiword && spacesAfter(word.form, pieces);
  const parts = pieces.map((form, at) => {
    if (at === 0) return reformed(word, form);
    const fresh = {
      key: `${key}+${Math.random().toString(36).slice(2, 8)}`,
      head: key,
      label: UNSPECIFIED_LABEL,
    };
    return reformed(
      { ...word, ...fresh, xpos: BLANK, feats: BLANK, deps: [], misc: BLANK, token: null },
      form,
    );
  });
  if (spaces) {
    parts.forEach((part, at) => {
      const spacing = at === parts.length - 1 ? word.misc : spaces[at] ? BLANK : "SpaceAfter=No";
      part.misc = withSpacingOf(spacing, part.misc);
    });
  } else if (!isInside) {
    if (/\s/.test(word.form)) throw new Refusal("A multiword token cannot hold a space.");
    const misc = withSpacingOf(word.misc, BLANK);
    parts[0].token = { form: word.form, between: Array(7).fill(BLANK), misc, size: parts.length };
    parts[0].misc = withSpacingOf(BLANK, word.misc);
  }
  // Nobody has said yet on which of the pieces the word's dependents hang.
  const others = (node) => (node.head === key && isChecked(node) ? asPlaceholder(node) : node);
  const nodes = sentence.nodes.flatMap((node) => (node.key === key ? parts : others(node)));
  return renumbered({ ...sentence, nodes });
}

// The joined word has the tags and the arc of whichever of the two is nearer to the root.
function joinWords(sentence, key) {
  const number = numberOf(sentence, key);
  const [word, next] = wordsOf(sentence).slice(number - 1);
  if (!next) throw new Refusal("This is the last word. Join the sentences first.");
  const token = tokenAt(sentence, number);
  const isInside = number < token.last;
  if (!isInside && (token.first < number || next.token?.size > 1)) {
    throw new Refusal("Join the words inside the multiword token first.");
  }
  const upper = pathUp(sentence, next.key).length < pathUp(sentence, key).length ? next : word;
  let [form, spacing, held] = [
    word.form + (token.spaceAfter ? " " : "") + next.form,
    next.misc,
    null,
  ];
  if (isInside && token.last - token.first === 1) {
    [form, spacing] = [token.text, word.token.misc];
  } else if (isInside) {
    sentence = withTokenSize(sentence, token, -1);
    [form, held] = [word.form + next.form, nodeOf(sentence, key).token];
  }
  const joined = reformed(
    { ...upper, key, token: held, misc: withSpacingOf(spacing, word.misc) },
    form,
  );
  const redirect = (head) => (head === next.key ? key : head);
  const nodes = withNodes(sentence, joined)
    .nodes.filter((node) => node.key !== next.key)
    .map((node) => ({
      ...node,
      head: redirect(node.head),
      deps: node.deps.map(([head, label]) => [redirect(head), label]),
    }));
  return renumbered({ ...sentence, nodes });
}
