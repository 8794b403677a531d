// A Table with no page and no server. A test says what the server sends, and reads what it would be told.

const LABELS = [
  [1, null, "Billing", "5", "", ""],
  [2, 1, "Refund", "50202200", "Money back", "repayment"],
  [3, 1, "Café", "51", "", ""],
  ...[4, 5, 6, 7, 8].map((id) => [id, null, `Topic ${id}`, `9${id}`, "Not a refund", ""]),
];
const shelf = new Map();
const storage = { getItem: (key) => shelf.get(key), setItem: (key, value) => shelf.set(key, value) };
let table, data;

const card = (id, more) => ({
  id, revision: 1, text: `text ${id}`, blind: false, seen: 0, split: false, outcome: "open", given: [], answer: [2],
  candidates: [[2, 0.6], [3, 0.3]], alike: [], ...more,
});

function load(cards = [1, 2, 3, 4].map((id) => card(id)), more = {}) {
  data = {
    collection: "c", queue: "useful", answered: 0, blindOneIn: 10, treeId: "t", labels: LABELS, deckId: "first", cards,
    edited: 0, undos: [], redos: [], gone: [], refusals: {}, ...more,
  };
  (table = new Table(data, storage)).receive(data);
}

const hear = (more) => table.receive((data = { ...data, refusals: {}, ...more }));

// As a browser does, it puts a character that the card leaves alone into the box that has the caret.
function press(...keys) {
  for (const event of keys.map((key) => (key.key ? key : { key }))) {
    if (!table.press(event) && table.caret && event.key.length === 1) table.type(table.query + event.key);
  }
}

// Each event as [text, outcome, ...labels], or as "undo" or "redo" with the place or the revision of its step.
function sent() {
  const { events } = table.save();
  const step = (key) => (typeof key === "number" ? `revision ${key}` : events.findIndex(({ id }) => id === key));
  return events.map(({ seen, outcome, labels, undoes, redoes }) =>
    seen ? [Object.keys(seen).join(), outcome, ...labels] : [undoes ? "undo" : "redo", step(undoes ?? redoes)]);
}

// Gives a receipt for the whole outbox, and returns its events as steps, the latest first.
function store(more) {
  const steps = table.outbox.map(({ id }) => ({ key: id, summary: "", question: "" })).reverse();
  hear({ refusals: Object.fromEntries(steps.map(({ key }) => [key, ""])), undos: steps, ...more });
  return steps;
}
