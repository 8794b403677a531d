// Draws the Teach page's card, and hands keys and clicks to the Table of teach_table.js.

const CHOOSERS = "[role=tab], .st-key-collections, .st-key-queue, .st-key-picker_label, .st-key-search";
const FRAME = `
  <header><span data-part="tally"></span>
    <label data-part="encoding">Encoding the texts <progress data-part="bar"></progress></label>
    <span data-part="saved" role="status" class="htc-muted"></span></header>
  <div class="htc-steps" data-part="steps"><span data-part="last"></span>
    <button data-key="ArrowLeft" data-part="undo"><kbd>←</kbd> Undo</button>
    <button data-key="Redo" data-part="redo"><kbd>Ctrl+Y</kbd> Redo</button></div>
  <div class="htc-steps" data-part="asking" role="alert"><span data-part="question"></span>
    <button data-part="confirm" class="htc-chip">Remove the texts</button><button data-key="Escape" class="htc-chip">Keep them</button></div>
  <div data-part="alert" role="alert" hidden></div>
  <div data-part="idle" class="htc-idle"></div>
  <div class="htc-beside"><article data-part="card"><div data-part="text" aria-live="polite"></div><div data-part="notes"></div></article>
  <footer data-part="keys">
    <button data-key="ArrowLeft" class="htc-thumb">undo</button><button data-key="Enter"><kbd>Enter</kbd> accept</button><span><kbd>1</kbd>–<kbd data-part="digits"></kbd> pick</span>
    <button data-key="+"><kbd>+</kbd> keep, and add another</button><button data-key="-"><kbd>-</kbd> its parent</button>
    <button data-key="0"><kbd>0</kbd> fits none</button><button data-key="ArrowRight"><kbd>→</kbd> skip</button>
    <button data-key="="><kbd>=</kbd> with near-duplicates</button><button data-key="*"><kbd>*</kbd> judge a keyword</button></footer></div>
  <section data-part="choices">
    <input data-part="search" role="combobox" aria-controls="htc-options" aria-expanded="true" autocomplete="off" aria-label="Search the tree">
    <div data-part="options" id="htc-options" role="listbox" aria-label="Labels"></div></section>`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function option(table, [id, probability], place) {
  const label = table.labels.get(id) ?? { name: "A removed label", above: "", code: "", about: "" };
  const row = element(
    "div",
    { role: "option", id: `htc-option-${place}`, ariaSelected: place === table.place },
    element("kbd", {}, place < table.digits ? place + 1 : ""),
    element("span", {}, table.kept.includes(id) ? "✓ " : "", element("span", { className: "htc-code" }, label.code), " ", element("b", { dir: "auto" }, label.name)),
    element("span", { className: "htc-number", title: "Ranks the candidates. It is not calibrated." }, probability === undefined ? "" : `${Math.round(100 * probability)}%`),
    ...[[label.above, "htc-cut"], [label.about, "htc-about"]].filter(([text]) => text).map(([text, className]) => element("small", { dir: "auto", className }, text)),
  );
  row.dataset.place = place;
  row.style.setProperty("--colour", table.card?.colours[id] ?? "#98a0b0");
  return row;
}

function notes({ card, labels, kept, together, reviewing }) {
  const alike = card.alike.slice(0, together ? Infinity : 3).map(([, text]) => `“${text}”`).join(", ");
  const given = labels.names(card.given);
  return [
    card.refusal,
    card.split && "A revised taxonomy split this text's label. Choose among the labels that took its place.",
    card.blind && `Drawn at random, for the score and the counts, and so shown with no suggestion. ${card.split ? "The labels are not ranked." : "Type to find its label."}`,
    given && card.split && `Whatever you choose, it keeps: ${given}.`,
    given && !card.split && `Labelled now: ${given}.${reviewing ? " If that is right, press →." : ""}`,
    { none: "Its answer now: it fits none of the labels.", skipped: "It was skipped earlier." }[card.outcome],
    kept.length && `Kept: ${labels.names(kept)}. Enter stores that.`,
    alike && `Near-duplicates (${card.alike.length}): ${alike}. ${together ? "They get the same answer." : "Press = to include them."}`,
  ].filter(Boolean).map((text) => element("p", {}, text));
}

// Only a change is written, or a reader's selection would be lost every second.
function say(part, text) {
  if (part.textContent !== text) part.textContent = text;
}

function drawSteps(table) {
  const { parts, asking, steps: { undos: [undo], redos: [redo] } } = table;
  parts.steps.hidden = table.data.readOnly;
  say(parts.last, (parts.last.title = undo ? `Last change: ${table.describe(undo)}` : "This tab has no change to undo."));
  [parts.undo.disabled, parts.redo.disabled] = [!undo, !redo];
  parts.redo.title = redo ? `Makes this change again: ${table.describe(redo)}` : "";
  parts.asking.hidden = !asking;
  say(parts.question, asking?.question ?? "");
}

function draw(table) {
  const { parts, card, data, outbox } = table;
  say(parts.tally, data.tally);
  [parts.encoding.hidden, parts.bar.value] = [data.encoded === 1, data.encoded];
  say(parts.saved, outbox.length ? `Saving ${outbox.length}…` : "All saved");
  drawSteps(table);
  say(parts.alert, data.trouble || table.alert || "");
  parts.alert.hidden = !parts.alert.textContent;
  say(parts.idle, table.wanted ? "Bringing the text's card up to date…" : outbox.length ? "Getting more texts…" : data.idle);
  [parts.idle.hidden, parts.card.hidden, parts.choices.hidden, parts.keys.hidden] = [Boolean(card), !card, !card, !card];
  parts.card.dataset.id = card?.id ?? "";
  parts.root.classList.toggle("htc-searching", table.searching);
  if (!table.caret) parts.search.blur();
  if (!card) return;
  if (table.caret) parts.search.focus();
  redraw(parts.text, card.html, "data-word");
  say(parts.digits, String(Math.min(table.digits, table.listed.length)));
  parts.digits.parentElement.hidden = !table.digits;
  if (parts.search.value !== table.query) parts.search.value = table.query;
  parts.search.placeholder = table.caret ? "Type a name or a code. Esc leaves the search." : "Type to search the tree, or / and a code";
  parts.search.setAttribute("aria-activedescendant", table.options[table.place] ? `htc-option-${table.place}` : "");
  const look = JSON.stringify([card, table.treeId, table.query, table.listed, table.place, table.kept, table.together]);
  if (parts.options.look === (parts.options.look = look)) return; // or a click in progress would be lost
  parts.notes.replaceChildren(...notes(table));
  parts.options.replaceChildren(...table.options.map((entry, place) => option(table, entry, place)));
}

function update(table) {
  draw(table);
  const sent = table.save();
  if (table.lastSent !== (table.lastSent = JSON.stringify(sent))) table.tell("sent", sent);
}

function listen(root, table) {
  const { search, text, choices, confirm } = table.parts;
  table.judge = (word) => {
    const phrase = String(getSelection()).trim() || (word ?? text.querySelector("mark"))?.textContent || "";
    table.tell("phrase", { text: phrase, label: table.options[table.place]?.[0] ?? null, at: Date.now() });
  };
  search.oninput = () => (table.type(search.value), (table.alert = ""), update(table));
  search.onfocus = () => table.caret || ((table.caret = "staying"), draw(table));
  search.onpointerdown = () => (table.caret = "staying");
  search.onblur = () => {
    // The caret stays while another window is in front, and while the next text is awaited.
    if (table.caret && document.activeElement !== search && !choices.hidden) ((table.caret = null), draw(table));
  };
  root.onclick = ({ target, shiftKey }) => {
    const [row, button, word] = ["[data-place]", "[data-key]", "[data-word]"].map((selector) => target.closest(selector));
    if (row) table.act(`${shiftKey ? "+" : ""}${+row.dataset.place + 1}`);
    else if (button) (button.blur(), table.act(button.dataset.key));
    else if (target === confirm) table.undo(true);
    else if (word || (target.closest(".htc-passage") && String(getSelection()).trim() && !table.card.blind)) table.judge(word);
    update(table);
  };
  table.listening?.abort();
  table.listening = new AbortController();
  const early = { capture: true, signal: table.listening.signal };
  let clicked = null; // a button keeps the focus after a click, and Enter is not meant to press it again
  document.addEventListener("pointerdown", ({ target }) => {
    clicked = target.closest("button, a, [role=tab]");
    if (choices.hidden) table.caret = null;
  }, early);
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const typing = target !== search && target.closest("textarea, input:not([type=radio]), [role=dialog], [data-testid=stPopoverBody]");
    const controls = key.startsWith("Arrow") ? "[role=tab], [role=radio]" : ["Enter", " "].includes(key) && "button, a, summary";
    const pressing = controls && target !== clicked && target.matches(controls);
    if (key === "Tab") clicked = null;
    if (!root.isConnected || typing || pressing || event.isComposing || event.altKey) return;
    if (table.press(event)) event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
    update(table); // which moves the caret to the search box in time for a character to land there
  }, early);
  addEventListener("beforeunload", (event) => table.outbox.length && event.preventDefault(), early);
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".htc-teach");
  const table = ((window.htcTables ??= {})[data.collection] ??= new Table(data, sessionStorage));
  table.tell = setStateValue;
  // What chose the queue gives the keys back to the card.
  if ((root.table !== table || table.data?.queue !== data.queue) && document.activeElement?.closest(CHOOSERS)) document.activeElement.blur();
  if (root.table !== table) {
    root.table = table;
    root.innerHTML = FRAME;
    const parts = [...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]);
    Object.assign(table, { parts: { root, ...Object.fromEntries(parts) }, lastSent: null, caret: null, asking: null });
    listen(root, table);
  }
  table.receive(data);
  update(table);
}
