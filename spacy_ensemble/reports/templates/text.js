// A sentence as running text, in which each word can be marked. A multiword token is followed by
// its words. The sentence is the kind that tree.js draws.

function drawText({ forms, multiwords, unspaced }, classes) {
  const word = (number) => {
    const node = element(
      "span",
      { className: `word ${classes[number - 1] ?? ""}` },
      forms[number - 1],
    );
    node.dataset.word = number;
    return node;
  };
  const pieces = [];
  for (let number = 1; number <= forms.length; number++) {
    const token = multiwords.find(({ first }) => first === number);
    if (token)
      pieces.push(
        token.text,
        element("span", { className: "parts" }, ...wordRange(number, token.last).map(word)),
      );
    else pieces.push(word(number));
    number = token?.last ?? number;
    if (!unspaced.includes(number)) pieces.push(" ");
  }
  return pieces;
}
