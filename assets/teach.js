// Labelling by keyboard. A key acts at once on the card that is shown, and never waits for the server.
// Each answer stays in an outbox, which outlasts a reload, until the server has given a receipt for it.

const MATCHES = 7;
const CHOOSERS = "[role=tab], .st-key-collections, .st-key-queue, .st-key-label, .st-key-search";
const FRAME = `
  <header><span data-part="tally"></span>
    <label data-part="encoding">Encoding the texts <progress data-part="bar"></progress></label>
    <span data-part="saved" role="status" class="htc-muted"></span></header>
  <div data-part="alert" role="alert" hidden></div>
  <div data-part="idle" class="htc-idle"></div>
  <div class="htc-beside"><article data-part="card"><div data-part="text" aria-live="polite"></div><div data-part="notes"></div></article>
  <footer>
    <button data-key="Enter"><kbd>Enter</kbd> accept</button><span><kbd>1</kbd>–<kbd>5</kbd> pick</span>
    <button data-key="+"><kbd>+</kbd> keep, and add another</button><button data-key="-"><kbd>-</kbd> its parent</button>
    <button data-key="0"><kbd>0</kbd> fits none</button><button data-key="ArrowRight"><kbd>→</kbd> skip</button>
    <button data-key="ArrowLeft"><kbd>←</kbd> undo</button><button data-key="="><kbd>=</kbd> with near-duplicates</button>
    <button data-key="*"><kbd>*</kbd> judge a keyword</button></footer></div>
  <section data-part="choices">
    <input data-part="search" role="combobox" aria-controls="htc-options" aria-expanded="true" autocomplete="off"
      aria-label="Search the tree" placeholder="Type to search the tree, or / and a code">
    <div data-part="options" id="htc-options" role="listbox" aria-label="Labels"></div></section>`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

class Labels extends Map {
  constructor(rows) {
    super();
    for (const [id, parent, name, code, about, synonyms] of rows) {
      const above = this.has(parent) ? `${this.get(parent).above}${this.get(parent).name} › ` : "";
      const [own, all] = [name, `${code} ${name} ${synonyms} ${above} ${about}`].map(folded);
      this.set(id, { id, parent, name, code, about, above, own, all });
    }
  }

  names = (ids) => ids.map((id) => this.get(id)?.name ?? "a removed label").join("; ");

  search(query) {
    const whole = folded(query.trim());
    const words = whole.split(/\s+/);
    const rank = ({ own, code }) =>
      [folded(code) === whole, own === whole, folded(code).startsWith(whole), own.startsWith(whole),
        words.every((word) => own.includes(word)), true].indexOf(true);
    const found = [...this.values()].filter(({ all }) => words.every((word) => all.includes(word)));
    return found.map((label) => [rank(label), label.id]).sort((a, b) => a[0] - b[0]).slice(0, MATCHES).map(([, id]) => [id]);
  }
}

// What outlasts the page's redrawing: the deck, the card on screen, and the outbox.
class Table {
  labels = new Labels([]);
  cards = [];
  returned = []; // undone or refused, and so next in line
  done = new Set();
  history = [];
  card = null;

  constructor({ collection, answered }) {
    this.storage = `htc-outbox-${collection}`;
    this.outbox = JSON.parse(sessionStorage.getItem(this.storage) ?? "[]");
    this.answered = answered;
    this.show(null);
  }

  receive(data) {
    this.data = data;
    if (data.labels) [this.labels, this.treeId] = [new Labels(data.labels), data.treeId];
    if (data.queue !== this.queue) {
      Object.assign(this, { queue: data.queue, cards: [], returned: [], done: new Set(), deckId: null, card: null });
    }
    if (data.cards && data.deckId !== this.deckId) {
      [this.cards, this.deckId] = [data.cards, data.deckId];
      // A text that comes again once all is saved has had its answer undone elsewhere.
      const again = this.outbox.length || !data.fresh ? [] : this.cards.filter(({ seen }) => !seen);
      if (!data.readOnly) for (const { id } of again) this.done.delete(id);
    }
    for (const event of this.outbox) if (data.receipts[event.id]?.refusal) this.refused(event, data.receipts[event.id]);
    this.outbox = this.outbox.filter(({ id }) => !data.receipts[id]);
    if (!this.card) this.advance();
    this.send();
  }

  refused(event, { refusal, seen }) {
    this.alert = refusal;
    const entry = this.history.find(({ id }) => id === event.id);
    if (!entry) return;
    this.history = this.history.filter((other) => other !== entry);
    this.returned.push({ ...entry.card, seen: seen[entry.card.id] ?? 0, alike: [], refusal });
  }

  send() {
    sessionStorage.setItem(this.storage, JSON.stringify(this.outbox));
    const sent = { events: this.outbox.slice(), treeId: this.treeId, deckId: this.deckId };
    if (this.lastSent !== (this.lastSent = JSON.stringify(sent))) this.tell("sent", sent);
  }

  post(event) {
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.outbox.push({ id, ...event });
    return id;
  }

  show(card) {
    Object.assign(this, { card, query: "", searching: false, place: 0, kept: [], together: false });
    this.listed = card?.candidates ?? [];
    if (card?.answer.length > 1) this.kept = [...card.answer];
  }

  advance() {
    const waiting = this.cards.filter(({ id }) => !this.done.has(id) && !this.data.gone.includes(id));
    const blind = (this.answered + 1) % this.data.blindOneIn === 0;
    this.show(this.returned.shift() ?? waiting.find((card) => card.blind === blind) ?? waiting[0] ?? null);
  }

  // To pass over a suspect is to vouch for its labels, so that it does not come again.
  get reviewing() {
    return this.data.reviewing && this.card.given.length > 0;
  }

  get options() {
    return this.query.trim() ? this.labels.search(this.query) : this.listed;
  }

  answer(outcome, labels = []) {
    if (this.data.readOnly && outcome !== "skipped") return (this.alert = "This dashboard is read-only.");
    const { card } = this;
    this.returned = this.returned.filter(({ id }) => id !== card.id);
    const others = this.together ? card.alike.map(([id]) => id).filter((id) => !this.done.has(id)) : [];
    const seen = Object.fromEntries([[card.id, card.seen], ...others.map((id) => [id, 0])]);
    const id = this.data.readOnly ? null : this.post({ seen, outcome, labels });
    this.history.push({ id, card, others });
    for (const number of [card.id, ...others]) this.done.add(number);
    this.answered += 1;
    this.advance();
  }

  undo() {
    const last = this.history.pop();
    if (!last) return (this.alert = "There is no answer to take back here. “Files” lists earlier changes.");
    if (last.id) this.post({ undoes: last.id });
    if (this.card) this.returned.unshift(this.card);
    for (const number of last.others) this.done.delete(number);
    this.answered -= 1;
    this.show(last.card);
  }

  keep(id) {
    this.kept = this.kept.includes(id) ? this.kept.filter((other) => other !== id) : [...this.kept, id];
    Object.assign(this, { query: "", searching: false, place: 0 });
  }

  // Enter takes what is kept, with the highlighted label only if that was searched for or moved to.
  accept(place = null) {
    const meant = place !== null || !this.kept.length || this.query.trim() || this.place > 0;
    const id = this.options[place ?? this.place]?.[0];
    if (meant && !id) return (this.alert = this.query ? "No label matches." : "Type to find the label.");
    this.answer("labelled", [...new Set([...this.kept, ...(meant ? [id] : [])])]);
  }

  lift() {
    const parent = this.labels.get(this.options[this.place]?.[0])?.parent;
    if (parent) this.listed = this.listed.with(this.place, [parent]);
  }

  // Returns whether the key meant anything.
  press(key, shift, digit) {
    const chosen = this.card && this.options[this.place]?.[0];
    const move = (step) => (this.place = Math.max(0, Math.min(this.options.length - 1, this.place + step)));
    const always = {
      Enter: () => (shift ? chosen && this.keep(chosen) : this.accept()),
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      Escape: () => Object.assign(this, { query: "", searching: false, place: 0 }),
    };
    const unlessSearching = {
      ArrowLeft: () => this.undo(),
      ArrowRight: () => (this.reviewing ? this.answer("labelled", this.card.given) : this.answer("skipped")),
      0: () => this.answer("none"),
      "+": () => chosen && this.keep(chosen),
      "-": () => this.lift(),
      "=": () => (this.together = !this.together),
      "*": () => this.judge(null),
      "/": () => (this.searching = true),
    };
    let action = always[key] ?? (this.searching ? null : unlessSearching[key]);
    if (!action && !this.searching && digit >= 1 && digit <= 5) {
      const keeps = shift && key !== String(digit); // on some keyboards a digit itself takes Shift
      action = () => (keeps ? this.options[digit - 1] && this.keep(this.options[digit - 1][0]) : this.accept(digit - 1));
    }
    if (!action) return false;
    this.alert = "";
    if (this.card || key === "ArrowLeft") action();
    else this.alert = "No text is on screen, so that key did nothing.";
    return true;
  }

  type(query) {
    Object.assign(this, { query, searching: query !== "", place: 0, alert: "" });
  }

  judge(word) {
    const text = String(getSelection()).trim() || (word ?? this.parts.text.querySelector("mark"))?.textContent || "";
    this.tell("phrase", { text, label: this.options[this.place]?.[0] ?? null, at: Date.now() });
  }
}

function option(table, [id, probability], place) {
  const label = table.labels.get(id) ?? { name: "A removed label", above: "", code: "", about: "" };
  const row = element(
    "div",
    { role: "option", id: `htc-option-${place}`, ariaSelected: place === table.place },
    element("kbd", {}, table.searching ? "" : place + 1),
    element("span", {}, table.kept.includes(id) ? "✓ " : "", label.code && `${label.code} `, element("b", { dir: "auto" }, label.name)),
    element("span", { className: "htc-number", title: "Ranks the candidates. It is not calibrated." }, probability === undefined ? "" : `${Math.round(100 * probability)}%`),
    ...[label.above.slice(0, -3), label.about].filter(Boolean).map((text) => element("small", { dir: "auto" }, text)),
  );
  row.dataset.place = place;
  row.style.setProperty("--colour", table.card?.colours[id] ?? "#98a0b0");
  return row;
}

function notes({ card, labels, kept, together, reviewing }) {
  const alike = card.alike.slice(0, together ? Infinity : 3).map(([, text]) => `“${text}”`).join(", ");
  return [
    card.refusal,
    card.blind && "Drawn at random to score the model, and so shown with no suggestion. Type to find its label.",
    card.given.length && `Labelled now: ${labels.names(card.given)}.${reviewing ? " If that is right, press →." : ""}`,
    kept.length && `Kept: ${labels.names(kept)}. Enter stores that.`,
    alike && `Near-duplicates (${card.alike.length}): ${alike}. ${together ? "They get the same answer." : "Press = to include them."}`,
  ].filter(Boolean).map((text) => element("p", {}, text));
}

function draw(table) {
  const { parts, card, data, outbox } = table;
  parts.tally.textContent = data.tally;
  [parts.encoding.hidden, parts.bar.value] = [data.encoded === 1, data.encoded];
  parts.saved.textContent = outbox.length ? `Saving ${outbox.length}…` : "All saved";
  parts.alert.textContent = data.trouble || table.alert || "";
  parts.alert.hidden = !parts.alert.textContent;
  parts.idle.textContent = outbox.length ? "Getting more texts…" : data.idle;
  [parts.idle.hidden, parts.card.hidden, parts.choices.hidden] = [Boolean(card), !card, !card];
  parts.card.dataset.id = card?.id ?? "";
  if (!card) return;
  redraw(parts.text, card.html, "data-word");
  if (parts.search.value !== table.query) parts.search.value = table.query;
  parts.search.setAttribute("aria-activedescendant", `htc-option-${table.place}`);
  const look = JSON.stringify([card.id, card.seen, table.treeId, table.query, table.searching, table.listed, table.place, table.kept, table.together]);
  if (parts.options.look === (parts.options.look = look)) return; // or a click in progress would be lost
  parts.notes.replaceChildren(...notes(table));
  parts.options.replaceChildren(...table.options.map((entry, place) => option(table, entry, place)));
}

function listen(root, table) {
  const { search } = table.parts;
  const after = () => (draw(table), table.send());
  search.oninput = () => (table.type(search.value), after());
  root.onclick = ({ target, shiftKey }) => {
    const [row, button, word] = ["[data-place]", "[data-key]", "[data-word]"].map((own) => target.closest(own));
    if (row && shiftKey) table.keep(table.options[row.dataset.place][0]);
    else if (row) table.accept(+row.dataset.place);
    else if (button) (button.blur(), (table.searching = false), table.press(button.dataset.key));
    else if (word || (target.closest(".htc-passage") && String(getSelection()).trim() && !table.card.blind)) table.judge(word);
    after();
  };
  table.listening?.abort();
  table.listening = new AbortController();
  let clicked = null; // a button keeps the focus after a click, and Enter is not meant to press it again
  document.addEventListener("pointerdown", ({ target }) => (clicked = target.closest("button, a, [role=tab]")), { capture: true, signal: table.listening.signal });
  document.addEventListener("keydown", (event) => {
    const { target, key, code } = event;
    const typing = target !== search && target.closest("textarea, input:not([type=radio]), [role=dialog], [data-testid=stPopoverBody]");
    const controls = key.startsWith("Arrow") ? "[role=tab], [role=radio]" : ["Enter", " "].includes(key) && "button, a, summary";
    const pressing = controls && target !== clicked && target.matches(controls);
    if (key === "Tab") clicked = null;
    if (!root.isConnected || typing || pressing || event.isComposing || event.altKey) return;
    const digit = +(/^\d$/.test(key) ? key : event.shiftKey && /^Digit(\d)$/.exec(code)?.[1]);
    if (event.ctrlKey || event.metaKey) {
      if (key !== "z" || table.searching) return;
      table.undo();
    } else if (event.repeat && !table.searching && !["ArrowUp", "ArrowDown"].includes(key)) {
      // A key that is held down would answer texts that nobody has seen.
    } else if (!table.press(key, event.shiftKey, digit)) {
      if (table.card && [...key].length === 1) search.focus(); // and the character lands in it
      return event.stopPropagation();
    }
    if (table.searching) search.focus();
    event.preventDefault();
    event.stopPropagation();
    after();
  }, { capture: true, signal: table.listening.signal });
  addEventListener("beforeunload", (event) => table.outbox.length && event.preventDefault(), { signal: table.listening.signal });
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".htc-teach");
  const table = ((window.htcTables ??= {})[data.collection] ??= new Table(data));
  table.tell = setStateValue;
  // What chose the queue gives the keys back to the card.
  if ((root.table !== table || table.queue !== data.queue) && document.activeElement?.closest(CHOOSERS)) document.activeElement.blur();
  if (root.table !== table) {
    root.table = table;
    root.innerHTML = FRAME;
    table.parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((own) => [own.dataset.part, own]));
    table.lastSent = null;
    listen(root, table);
  }
  table.receive(data);
  draw(table);
}
