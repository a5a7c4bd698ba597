const drawings = JSON.parse(document.getElementById("drawings").textContent);

document.querySelectorAll(".drawing").forEach((frame, position) => {
  const sentence = drawings[position];
  const classes = sentence.rightHead.map((rightHead, index) => {
    if (!rightHead) return "wrong-head";
    return sentence.rightLabel[index] ? "" : "wrong-label";
  });
  const gold = { ...sentence, classes: classes.map((wrong) => wrong && "missed") };
  frame.append(drawTree(sentence, { above: gold, below: { ...sentence.predicted, classes } }, 1100));
});
