// A field that searches a tree as the visitor types. label_shelf.js brings the tree.

const LISTED = 50;

const PARTS = `<label><span></span><input role="combobox" aria-autocomplete="list" aria-expanded="false" autocomplete="off" spellcheck="false"></label>
  <button type="button" aria-label="Clear">×</button><div role="listbox" tabindex="-1" hidden></div>`;

const made = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent, dir: "auto" });

function row({ code, name, above }, id, selected) {
  const option = Object.assign(made("div", "htc-label", ""), { id, role: "option", ariaSelected: selected });
  option.append(made("span", "htc-code", code), " ", made("bdi", "", name), " ", made("span", "htc-above htc-cut", above));
  return option;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".htc-root");
  const { key, title, showTitle, chosen, placeholder, words } = unpacked(data);
  const fresh = !root.firstChild;
  if (fresh) root.innerHTML = PARTS;
  const [caption, input, clear, list] = ["span", "input", "button", "[role=listbox]"].map((part) => root.querySelector(part));
  const state = (root.state ??= { found: [], place: 0, typed: "" });

  function draw() {
    const shelf = window.htcTrees?.[key];
    if (!shelf) return requestAnimationFrame(() => root.isConnected && draw());
    const labels = (shelf.labels ??= new Labels(shelf.rows));
    const ids = state.typed.trim() ? labels.search(state.typed) : [...labels.keys()];
    const shallowFirst = (a, b) => labels.get(a).path.length - labels.get(b).path.length || labels.get(a).key.localeCompare(labels.get(b).key);
    if (!state.typed.trim() && ids.length > LISTED) ids.sort(shallowFirst);
    state.found = ids.slice(0, LISTED).map((id) => labels.get(id));
    const rest = ids.length - LISTED;
    const note = rest > 0 ? `and ${rest.toLocaleString("en")} more. Type to narrow the list.` : ids.length ? "" : "No label has all these words.";
    list.replaceChildren(...state.found.map((label, place) => row(label, `${key}-${place}`, place === state.place)), made("p", "htc-muted", note));
    [list.hidden, input.ariaExpanded] = [false, true];
    input.setAttribute("aria-activedescendant", `${key}-${state.place}`);
    list.children[state.place].scrollIntoView({ block: "nearest" });
  }

  function close(shown) {
    Object.assign(state, { typed: "", place: 0 });
    [list.hidden, input.ariaExpanded, input.value, input.title, clear.hidden] = [true, false, shown, shown, !shown];
    input.setSelectionRange(0, 0);
    input.scrollLeft = 0;
  }

  function pick(label) {
    close(label ? `${label.code} ${label.name}`.trim() : "");
    window.htcChoice = label && { label }; // for `reveal` in html_buttons.js
    setTriggerValue("picked", { path: label?.path ?? [] });
  }

  [caption.textContent, caption.hidden, input.ariaLabel, input.placeholder, list.id] = [title, !showTitle, title, placeholder, `${key}-list`];
  input.setAttribute("aria-controls", list.id);
  if (list.hidden) close(chosen);
  if (fresh && words && !chosen) ((input.value = state.typed = words), draw());
  input.onfocus = input.onclick = () => list.hidden && (input.select(), draw());
  input.onblur = () => list.hidden || close(chosen);
  input.oninput = () => (Object.assign(state, { typed: input.value, place: 0 }), draw());
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      if (!list.hidden) state.place = Math.max(0, Math.min(state.found.length - 1, state.place + step));
      draw();
    } else if (event.key === "Enter" && !event.isComposing && !list.hidden && state.found.length) {
      pick(state.found[state.place]);
      input.select();
    } else if (event.key === "Escape") close(chosen);
  };
  list.onmousedown = (event) => event.preventDefault(); // or the field would lose the focus, and close the list
  list.onclick = ({ target }) => {
    const option = target.closest("[role=option]");
    if (option) (pick(state.found[[...list.children].indexOf(option)]), input.blur());
  };
  clear.onclick = () => pick(null);
}
