// Puts the parts together.

const data = JSON.parse(byId("data").textContent);
const { scheme } = data;
const treebank = new Treebank(data);
const store = new Store(treebank, data.fingerprint);
store.load();
store.takeOverFirstFormat(data.fingerprint);
const steps = new Steps(treebank, store);
const queue = new Queue(treebank, data);
const session = new Session(treebank, steps, queue);
