// The tree as an outline, edited by pointer or keyboard. Python carries out each gesture, and sends new rows.

const OPEN_AT_FIRST = 60; // rows, up to which a whole further level is shown

const PARTS = `<div class="htc-tools" role="toolbar" aria-label="Edit the highlighted row"></div><p class="htc-muted" role="status"></p>
  <div class="htc-head"><span data-top>Label</span><span>Labelled</span><span>Grouped</span></div>
  <div role="tree" aria-label="The tree"></div>`;

const made = (tag, className, textContent = "") => Object.assign(document.createElement(tag), { className, textContent });
const keyOf = (path) => JSON.stringify(path);
const within = (row, branch) => Boolean(row) && (row === branch || within(row.parent, branch));
const figure = (number) => made("span", "htc-figure", number ? number.toLocaleString("en") : "");

// A row comes after its parent, which is the last one of less depth.
function parsed(rows) {
  const last = [];
  return rows.map(([depth, name, code, labelled, grouped, proposed]) => {
    const parent = last[depth - 1];
    const path = [...(parent?.path ?? []), name];
    if (parent) parent.inner = true;
    return (last[depth] = { key: keyOf(path), path, parent, depth, name, code, labelled, grouped, proposed });
  });
}

class Outline {
  opened = new Map(); // by the visitor's own choice

  constructor(root) {
    root.innerHTML = PARTS;
    [this.root, this.tools, this.status, this.top, this.list] = [root, ...["[role=toolbar]", "[role=status]", "[data-top]", "[role=tree]"].map((part) => root.querySelector(part))];
    root.onkeydown = (event) => this.pressed(event);
    this.list.onclick = (event) => this.clicked(event);
    this.list.ondblclick = ({ target }) => target.closest(".htc-own") && this.run("F2");
    root.ondragstart = (event) => this.dragStarted(event);
    root.ondragover = root.ondragenter = (event) => this.draggedOver(event);
    root.ondrop = (event) => this.dropped(event);
    root.ondragend = () => this.dragEnded();
  }

  update({ rows, selected, readOnly }, send) {
    const place = this.shown?.indexOf(this.here) ?? 0;
    Object.assign(this, { rows: parsed(rows), readOnly, send });
    this.byKey = new Map(this.rows.map((row) => [row.key, row]));
    this.held = this.byKey.get(this.held?.key);
    const proposing = this.rows.some((row) => row.proposed);
    let levels = 1;
    while (!proposing && levels < 20 && this.rows.filter((row) => row.depth <= levels + 1).length <= OPEN_AT_FIRST) levels++;
    for (const row of this.rows) {
      row.open = row.depth < levels;
      for (let above = row.proposed && row.parent; above; above = above.parent) this.opened.set(above.key, this.opened.get(above.key) ?? true);
    }
    const moved = this.chosen !== (this.chosen = keyOf(selected)) && this.byKey.get(this.chosen);
    const follows = moved && this.chosen !== this.asked; // the visitor may have gone on since choosing it
    for (let above = moved && moved.parent; above; above = above.parent) this.opened.set(above.key, true);
    this.here = follows ? moved : this.byKey.get(this.here?.key);
    this.asked = moved ? undefined : this.asked;
    if (this.renaming || this.dragged) return void (this.here ??= this.rows[0]);
    this.draw(place, follows);
  }

  isOpen = (row) => this.opened.get(row.key) ?? row.open;

  draw(place = 0, reveal = true) {
    const focused = this.root.contains(document.activeElement) || (this.engaged && document.activeElement === document.body);
    const isShown = (row) => !row.parent || (row.parent.shown && this.isOpen(row.parent));
    this.shown = this.rows.filter((row) => (row.shown = isShown(row)));
    if (!this.here?.shown) this.here = this.shown[Math.min(Math.max(0, place), this.shown.length - 1)];
    const scrolled = this.list.scrollTop;
    this.list.replaceChildren(...this.shown.map((row) => this.line(row)));
    this.list.scrollTop = scrolled;
    this.root.classList.toggle("htc-ungrouped", !this.rows.some((row) => row.grouped));
    this.highlight(this.here, focused, reveal);
  }

  line(row) {
    const line = (row.line = Object.assign(made("div", `htc-line${row.proposed ? " htc-proposed" : ""}`), { row, role: "treeitem", tabIndex: -1 }));
    Object.assign(line, { ariaLevel: row.depth, ariaSelected: row.key === this.chosen, draggable: !this.readOnly });
    line.style.setProperty("--depth", row.depth - 1);
    line.classList.toggle("htc-held", row === this.held);
    if (row.inner) line.ariaExpanded = this.isOpen(row);
    const name = made("span", "htc-own");
    name.append(made("span", "htc-code", row.code), " ", made("bdi", "", row.name));
    if (row.proposed) name.append(" ", made("small", "", row.proposed === "split" ? "proposed split" : "proposed"));
    line.append(Object.assign(made("span", "htc-twist"), { ariaHidden: true }), name, figure(row.labelled), figure(row.grouped));
    return line;
  }

  highlight(row, focus = true, reveal = true) {
    if (this.here?.line) this.here.line.tabIndex = -1;
    if (!(this.here = row)) return;
    row.line.tabIndex = 0;
    if (focus) row.line.focus({ preventScroll: true });
    const [line, box] = [row.line, this.list].map((part) => part.getBoundingClientRect());
    if (reveal) this.list.scrollTop += Math.min(0, line.top - box.top) + Math.max(0, line.bottom - box.bottom);
    this.tools.replaceChildren(...this.commands().map((command) => this.button(command)));
    this.status.textContent = this.readOnly ? "" : this.held ? `Holding “${this.held.name}”. Go to the row that it is to move under, or merge into.` : "Drag a row onto another to move or merge it. Double-click a name to change it.";
  }

  button([key, title, act, possible = true]) {
    const button = Object.assign(made("button", "", ` ${title}`), { type: "button", disabled: !possible, onclick: act });
    button.prepend(made("kbd", "", { Delete: "Del", Escape: "Esc" }[key] ?? key.toUpperCase()));
    return button;
  }

  // Each is a key, a title, what it does, and whether it can be done to the highlighted row.
  commands() {
    const { here, held } = this;
    if (this.readOnly) return [];
    if (held)
      return [
        ["v", "Move under", () => this.put("move", held, here), this.allows("move", held, here)],
        ["m", "Merge into", () => this.put("merge", held, here), this.allows("merge", held, here)],
        ["t", "To the top level", () => this.put("move", held), this.allows("move", held)],
        ["Escape", "Cancel", () => this.hold()],
      ];
    return [
      ["F2", "Rename", () => this.rename(here)],
      ["x", "Move or merge", () => this.hold(here)],
      ["a", "Accept", () => this.tell("accept", here), this.rows.some((row) => row.proposed && within(row, here))],
      ["Delete", here.proposed ? "Dismiss" : "Remove", () => this.tell("remove", here)],
    ];
  }

  run(key) {
    const [, , act, possible = true] = this.commands().find(([own]) => own === key) ?? [];
    if (act && possible) act();
    return Boolean(act);
  }

  // With no target, a row moves to the top level. A label cannot go into what is only proposed.
  allows = (action, row, target) => !within(target, row) && Boolean(row.proposed || !target?.proposed) && (action === "move" ? row.parent !== target : Boolean(target));

  tell(action, row, more = {}) {
    this.engaged = true;
    this.send("gesture", { action, path: row.path, ...more });
  }

  hold(row) {
    this.held = row;
    this.draw();
    this.here.line.focus({ preventScroll: true });
  }

  put(action, row, target) {
    this.hold();
    window.htcChoice = action === "merge" ? { row } : null; // for `reveal` in html_buttons.js
    this.tell(action, row, { target: target?.path ?? [] });
  }

  choose(row) {
    if (row.key === this.chosen) return;
    [this.asked, window.htcChoice] = [row.key, row.proposed && !this.held ? { row } : null];
    this.tell("choose", row);
  }

  fold(row, open) {
    this.opened.set(row.key, open);
    this.here = row;
    this.draw();
  }

  rename(row) {
    const input = Object.assign(made("input", ""), { value: row.name, ariaLabel: "New name", dir: "auto" });
    const end = (keep) => {
      if (!this.renaming) return;
      this.renaming = input.onblur = null;
      if (keep && input.value.trim() && input.value.trim() !== row.name) this.tell("rename", row, { name: input.value });
      this.draw();
    };
    input.onblur = () => end(true);
    input.onkeydown = (event) => {
      event.stopPropagation();
      if (!event.isComposing && ["Enter", "Escape"].includes(event.key)) end(event.key === "Enter");
    };
    [this.renaming, row.line.draggable] = [row, false];
    row.line.querySelector(".htc-own").replaceChildren(input);
    input.focus();
    input.select();
  }

  clicked({ target }) {
    const row = this.byKey.get(target.closest(".htc-line")?.row.key);
    if (!row || this.renaming) return;
    if (row.inner && target.closest(".htc-twist")) return this.fold(row, !this.isOpen(row));
    this.highlight(row);
    if (!this.held) this.choose(row);
  }

  pressed(event) {
    const { here, shown } = this;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (!here || event.altKey) return;
    const step = (by) => this.highlight(shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(here) + by))]);
    const moves = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      Home: () => step(-shown.length),
      End: () => step(shown.length),
      ArrowRight: () => here.inner && (this.isOpen(here) ? step(1) : this.fold(here, true)),
      ArrowLeft: () => (here.inner && this.isOpen(here) ? this.fold(here, false) : this.highlight(here.parent ?? here)),
      Enter: () => this.choose(here),
      " ": () => this.choose(here),
    };
    if (event.ctrlKey || event.metaKey) {
      if (this.readOnly || !["z", "y"].includes(key)) return;
      this.tell(key === "y" || event.shiftKey ? "redo" : "undo", here);
    } else if (moves[key] && this.list.contains(event.target)) moves[key]();
    else if (event.repeat || !this.run(key === "Backspace" ? "Delete" : key)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  dragStarted({ target, dataTransfer }) {
    if (!(this.dragged = target.row)) return;
    dataTransfer.setData("text/plain", this.dragged.name);
    dataTransfer.effectAllowed = "move";
    this.top.textContent = "Drop here for the top level";
  }

  // The last third of a row merges, and the rest of it moves.
  landing({ target, clientX }) {
    const place = this.dragged && target.closest?.(".htc-line, .htc-head");
    if (!place) return;
    const { right, width } = place.getBoundingClientRect();
    const action = place.row && clientX > right - width / 3 ? "merge" : "move";
    return { place, action, possible: this.allows(action, this.dragged, place.row) };
  }

  mark(landing) {
    this.root.querySelector("[data-drop]")?.removeAttribute("data-drop");
    if (landing?.possible || landing?.place.row) landing.place.dataset.drop = landing.possible ? landing.action : "none";
  }

  draggedOver(event) {
    const landing = this.landing(event);
    this.mark(landing && !within(landing.place.row, this.dragged) ? landing : undefined);
    if (landing?.possible) event.preventDefault();
  }

  dropped(event) {
    const [row, landing] = [this.dragged, this.landing(event)];
    if (!landing?.possible) return;
    event.preventDefault();
    this.dragEnded();
    this.put(landing.action, row, landing.place.row);
  }

  dragEnded() {
    this.mark();
    [this.dragged, this.top.textContent] = [undefined, "Label"];
    this.draw(0, false);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".htc-root");
  (root.outline ??= new Outline(root)).update(unpacked(data), setTriggerValue);
}
