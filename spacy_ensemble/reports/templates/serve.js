// The page of `serve`: sends the text to the server, and draws the trees that come back.

const SENTENCES_AT_ONCE = 50;
const form = document.querySelector("form");
let sentences = [];
let shown = 0;
let drawnWidth = 0;

const isUnsure = (confidence) => confidence !== null && confidence < byId("threshold").value / 100;
const some = (count, noun) => `${counted(count)} ${noun}${count === 1 ? "" : "s"}`;

function say(message, failed = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("failed", failed);
}

function drawSentence(sentence) {
  const { heads, labels, confidences, text, direction } = sentence;
  const classes = confidences.map((each) => (isUnsure(each) ? "doubtful" : ""));
  const titles = confidences.map((each) => (each === null ? "" : `${Math.floor(100 * each)}% sure`));
  const tree = drawTree(sentence, { above: { heads, labels, classes, titles } }, drawnWidth);
  return element("section", {}, element("p", { dir: direction }, text), tree);
}

function draw() {
  drawnWidth = byId("trees").clientWidth;
  byId("trees").replaceChildren(...sentences.slice(0, shown).map(drawSentence));
  byId("more").hidden = shown >= sentences.length;
  byId("download").disabled = !sentences.length;
  if (!sentences.length) return;
  const all = sentences.flatMap(({ confidences }) => confidences);
  const unsure = all.includes(null)
    ? "this model gives no confidences"
    : some(all.filter(isUnsure).length, "unsure arc");
  say(`${some(sentences.length, "sentence")}, ${some(all.length, "word")}, ${unsure}.`);
}

async function parse() {
  const query = new URLSearchParams({ model: byId("model").value });
  const reply = await fetch(`trees?${query}`, { method: "POST", body: byId("text").value }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  byId("parse").disabled = true;
  say("Parsing…");
  [sentences, shown] = [[], SENTENCES_AT_ONCE];
  try {
    sentences = await parse();
    say("The text has no words.");
  } catch (error) {
    say(error.message, true);
  }
  byId("parse").disabled = false;
  draw();
});

byId("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("parse").click();
});
byId("threshold").addEventListener("input", draw);
addEventListener("resize", () => byId("trees").clientWidth !== drawnWidth && draw());

byId("more").addEventListener("click", () => {
  shown += SENTENCES_AT_ONCE;
  draw();
});

byId("download").addEventListener("click", () => {
  offerFile("parsed.conllu", sentences.map(({ conllu }) => conllu).join(""), "text/plain");
});
