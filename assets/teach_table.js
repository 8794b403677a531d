// What each key does on the Teach page. It draws nothing; teach.js does.
// A key acts at once on the card that is shown, and never waits for the server. Each answer, undo and redo
// stays in an outbox, which outlasts a reload, until the server has given a receipt for it.

const MATCHES = 7;
const CANDIDATES = 5;

// What outlasts the page's redrawing: the deck, the card on screen, and the outbox.
class Table {
  labels = new Labels([]);
  cards = [];
  returned = []; // undone, refused or outdated, and so next in line
  done = new Set();
  answers = new Map(); // by event, with the card that an undo brings back
  card = null;
  caret = null; // in the search box: "visiting" for one search, or "staying" once a click or Tab has put it there
  asking = null; // the step whose undo would remove texts

  constructor({ collection, answered }, storage) {
    Object.assign(this, { storage, shelf: `htc-outbox-${collection}`, answered });
    this.outbox = JSON.parse(storage.getItem(this.shelf) ?? "[]");
    this.show(null);
  }

  receive(data) {
    if (data.queue !== this.data?.queue) {
      Object.assign(this, { cards: [], returned: [], done: new Set(), deckId: null, card: null, caret: null });
    }
    if (data.edited !== this.data?.edited) this.done.clear(); // an edit can reopen any text
    this.data = data;
    if (data.labels) [this.labels, this.treeId] = [new Labels(data.labels), data.treeId];
    if (data.cards && data.deckId !== this.deckId) {
      [this.cards, this.deckId] = [data.cards, data.deckId];
      // A text that comes again once all is saved has had its answer undone elsewhere.
      const again = this.outbox.length || !data.fresh ? [] : this.cards.filter(({ seen }) => !seen);
      if (!data.readOnly) for (const { id } of again) this.done.delete(id);
    }
    if (data.renewed && data.renewed.id === this.wanted) {
      const { refusal } = this.returned.shift();
      if (data.renewed.card) this.returned.unshift({ ...data.renewed.card, refusal });
    }
    for (const { id } of this.outbox) if (data.refusals[id]) this.refused(id, data.refusals[id]);
    this.outbox = this.outbox.filter(({ id }) => !(id in data.refusals));
    if (this.card && this.outdated(this.card)) this.putBack(this.card);
    this.follow();
  }

  // Only this tab's own edits outdate a card. Any other change would move the labels under a finger.
  outdated = (card) => card.revision < this.data.edited;

  // The text that is next in line, while the server has yet to make a new card for it.
  get wanted() {
    return !this.card && this.returned.length && this.outdated(this.returned[0]) ? this.returned[0].id : null;
  }

  refused(id, refusal) {
    this.alert = refusal;
    const answer = this.answers.get(id);
    if (!answer) return;
    this.answers.delete(id);
    if (!answer.undone) this.mark(answer, true);
    this.returned = this.returned.filter((card) => card.id !== answer.card.id);
    this.returned.push({ ...answer.card, revision: -1, refusal });
  }

  // Returns what the server is to be told.
  save() {
    this.storage.setItem(this.shelf, JSON.stringify(this.outbox));
    return { events: this.outbox.slice(), treeId: this.treeId, deckId: this.deckId, wanted: this.wanted };
  }

  post(event) {
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.outbox.push({ id, ...event });
    return id;
  }

  // The server's lists of what this tab can undo and redo, as they will be once it has stored the outbox.
  get steps() {
    const [undos, redos] = [[...this.data.undos], [...this.data.redos]];
    const move = (key, from, to) => {
      const place = from.findIndex((step) => step.key === key);
      if (place >= 0) to.unshift(...from.splice(place, 1));
    };
    for (const { id, undoes, redoes } of this.outbox) {
      if (undoes) move(undoes, undos, redos);
      else if (redoes) move(redoes, redos, undos);
      else if (!undos.some(({ key }) => key === id)) {
        undos.unshift({ key: id, summary: "An answer from before the reload.", question: "" });
        redos.length = 0;
      }
    }
    return { undos, redos };
  }

  describe({ key, summary }) {
    if (!this.answers.has(key)) return summary;
    const { card, others, outcome, labels } = this.answers.get(key);
    const more = others.length ? ` and ${others.length} like it` : "";
    return `“${card.text}”${more}: ${{ none: "fits none", skipped: "skipped" }[outcome] ?? this.labels.names(labels)}.`;
  }

  // Brings the cards into line with the steps, whichever control took an answer back or made it again.
  follow() {
    const { undos, redos } = this.steps;
    const answersOf = (steps) => steps.map(({ key }) => this.answers.get(key)).filter(Boolean).reverse();
    for (const answer of answersOf(undos)) if (answer.undone) this.mark(answer, false);
    for (const answer of answersOf(redos).filter(({ undone }) => !undone)) {
      this.mark(answer, true);
      this.putBack(answer.card);
    }
    if (!this.card) this.advance();
  }

  mark(answer, undone) {
    answer.undone = undone;
    this.answered += undone ? -1 : 1;
    const numbers = [answer.card.id, ...answer.others];
    for (const number of numbers) this.done[undone ? "delete" : "add"](number);
    if (undone) return;
    this.returned = this.returned.filter(({ id }) => !numbers.includes(id));
    if (numbers.includes(this.card?.id)) this.card = null;
  }

  putBack(card) {
    this.returned = [card, ...[this.card, ...this.returned].filter((other) => other && other.id !== card.id)];
    this.card = null;
  }

  undo(confirmed = false) {
    const [step] = this.steps.undos;
    if (!step) return (this.alert = "This tab has no change to take back. “Files” lists earlier changes.");
    if (step.question && !(confirmed && this.asking?.key === step.key)) return (this.asking = step);
    this.asking = null;
    this.post({ undoes: step.key });
    this.follow();
  }

  redo() {
    const [step] = this.steps.redos;
    if (!step) return (this.alert = "There is nothing to redo.");
    this.post({ redoes: step.key });
    this.follow();
  }

  show(card) {
    Object.assign(this, { card, listed: card?.candidates ?? [], together: false });
    this.kept = card?.answer.length > 1 ? [...card.answer] : [];
    this.endSearch();
  }

  endSearch() {
    if (this.caret === "visiting") this.caret = null;
    this.type("");
  }

  // A held-out text's successors are in no order, so none of them is highlighted.
  type(query) {
    Object.assign(this, { query, place: this.card?.blind && !query.trim() ? -1 : 0 });
  }

  advance() {
    if (this.returned.length) return this.show(this.wanted ? null : this.returned.shift());
    const taken = ({ id }) => this.done.has(id) || this.data.gone.includes(id) || this.outbox.some(({ seen }) => seen && id in seen);
    const waiting = this.cards.filter((card) => !taken(card) && !this.outdated(card));
    const blind = (this.answered + 1) % this.data.blindOneIn === 0;
    this.show((this.data.blindOneIn && waiting.find((card) => card.blind === blind)) || (waiting[0] ?? null));
  }

  // To pass over a suspect is to vouch for its labels, so that it does not come again.
  get reviewing() {
    return this.data.reviewing && this.card.given.length > 0 && !this.card.split;
  }

  get searching() {
    return Boolean(this.caret || this.query);
  }

  get options() {
    return this.query.trim() ? this.labels.search(this.query).slice(0, MATCHES).map((id) => [id]) : this.listed;
  }

  // The last of the digits that pick a label. With none listed, a digit starts the search for a code.
  get digits() {
    return this.listed.length && Math.min(9, Math.max(CANDIDATES, this.listed.length));
  }

  answer(outcome, chosen = []) {
    const { card, data } = this;
    if (data.readOnly && outcome !== "skipped") return (this.alert = "This dashboard is read-only.");
    const stay = card.split && outcome !== "skipped" ? card.given : [];
    const labels = [...new Set([...stay, ...chosen])];
    const others = this.together ? card.alike.map(([id]) => id).filter((id) => !this.done.has(id)) : [];
    const answer = { card, others, labels, outcome: labels.length ? "labelled" : outcome };
    const passing = data.readOnly || (outcome === "skipped" && card.outcome !== "open" && !others.length);
    const seen = Object.fromEntries([[card.id, card.seen], ...others.map((id) => [id, 0])]);
    if (!passing) this.answers.set(this.post({ seen, outcome: answer.outcome, labels }), answer);
    this.mark(answer, false);
    this.advance();
  }

  keep(place) {
    const id = this.options[place]?.[0];
    if (!id) return;
    this.kept = this.kept.includes(id) ? this.kept.filter((other) => other !== id) : [...this.kept, id];
    this.endSearch();
  }

  // Enter takes what is kept, with the highlighted label only if that was searched for or moved to.
  accept(place = null) {
    const meant = place !== null || !this.kept.length || this.query.trim() || this.place > (this.card.blind ? -1 : 0);
    const id = this.options[place ?? this.place]?.[0];
    if (!meant || id) return this.answer("labelled", meant ? [...this.kept, id] : this.kept);
    if (this.query.trim()) this.alert = "No label matches.";
    else this.alert = this.listed.length ? "Pick one of the labels that are listed." : "Type to find the label.";
  }

  lift() {
    const parent = this.labels.get(this.options[this.place]?.[0])?.parent;
    if (parent) this.listed = this.listed.with(this.place, [parent]);
  }

  // What a key, or the button for it, does to the card.
  act(key) {
    this.alert = "";
    if (key === "ArrowLeft") return this.undo();
    if (this.asking) return (this.asking = null); // an Enter that was meant for the question answers no text
    if (key === "Redo") return this.redo();
    if (key === "Escape") return ((this.caret = null), this.type(""));
    if (!this.card) return (this.alert = "No text is on screen, so that key did nothing.");
    const move = (step) => (this.place = Math.max(0, Math.min(this.options.length - 1, this.place + step)));
    const actions = {
      Enter: () => this.accept(),
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      ArrowRight: () => (this.reviewing ? this.answer("labelled", this.card.given) : this.answer("skipped")),
      0: () => this.answer("none"),
      "+": () => this.keep(this.place),
      "-": () => this.lift(),
      "=": () => (this.together = !this.together),
      "*": () => this.judge(),
      "/": () => (this.caret = "visiting"),
    };
    if (key in actions) actions[key]();
    else if (key.startsWith("+")) this.keep(key.slice(1) - 1);
    else this.accept(key - 1);
  }

  // The key that `act` knows a key event by, if any. While the caret is in the search box, a character is for the box.
  meaning({ key, code, shiftKey, ctrlKey, metaKey }) {
    const control = ctrlKey || metaKey;
    if (!control && ["Enter", "ArrowUp", "ArrowDown", "Escape"].includes(key)) return key === "Enter" && shiftKey ? "+" : key;
    if (this.searching) return null;
    if (control) return { z: shiftKey ? "Redo" : "ArrowLeft", y: ctrlKey && "Redo" }[key.toLowerCase()];
    if (["ArrowLeft", "ArrowRight", ..."0+-=*/"].includes(key)) return key;
    if (/^\d$/.test(key)) return key <= this.digits && key; // on some keyboards a digit itself takes Shift
    const digit = shiftKey && /^Digit([1-9])$/.exec(code)?.[1];
    return digit && digit <= this.digits && `+${digit}`;
  }

  // Returns whether the key was for the card.
  press(event) {
    const key = this.meaning(event);
    // A key that is held down would answer texts, or take back answers, that nobody has seen.
    if (key && (!event.repeat || key === "ArrowUp" || key === "ArrowDown")) this.act(key);
    if (!key && this.card && [...event.key].length === 1 && !event.ctrlKey && !event.metaKey) this.caret ??= "visiting";
    return Boolean(key);
  }
}
