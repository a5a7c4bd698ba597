const drawings = JSON.parse(document.getElementById("drawings").textContent);

document.querySelectorAll(".drawing").forEach((frame, position) => {
  const sentence = drawings[position];
  const classes = sentence.rightHead.map((rightHead, index) => {
    if (!rightHead) return "wrong-head";
    return sentence.rightLabel[index] ? "" : "wrong-label";
  });
  const gold = { ...sentence, classes: classes.map((wrong) => wrong && "missed") };
  const tree = drawTree(sentence, gold, { ...sentence.predicted, classes });
  // The frame scrolls from the sentence's first word; the drawing itself is already mirrored.
  tree.style.direction = "ltr";
  frame.append(tree);
});
