// A text whose words can be pointed at, walked through with the arrow keys, switched on and off, and selected.

const LONGEST_PHRASE = 8; // words; a longer selection is for copying

function showTip(frame, tip, word) {
  tip.hidden = !word?.dataset.tip;
  if (tip.hidden) return;
  tip.textContent = word.dataset.tip;
  const [outer, inner] = [frame.getBoundingClientRect(), word.getBoundingClientRect()];
  tip.style.left = `${Math.max(0, Math.min(inner.left - outer.left, outer.width - tip.offsetWidth))}px`;
  tip.style.top = `${inner.bottom - outer.top + 8}px`;
}

function neighbour(words, word, key) {
  const place = words.indexOf(word);
  const kept = (other) => other.closest("mark");
  if (key === "ArrowRight") return words[place + 1];
  if (key === "ArrowLeft") return words[place - 1];
  if (key === "ArrowDown") return words.slice(place + 1).find(kept);
  if (key === "ArrowUp") return words.slice(0, place).findLast(kept);
}

function selectedWords(words) {
  const selection = getSelection();
  return selection.isCollapsed ? [] : words.filter((word) => selection.getRangeAt(0).intersectsNode(word));
}

export default function ({ parentElement, data: bytes, setStateValue }) {
  const data = unpacked(bytes);
  const [root, tip] = [".htc-root", ".htc-tip"].map((name) => parentElement.querySelector(name));
  const before = root.firstElementChild;
  const [text, scrolled] = [before?.textContent, before?.scrollTop];
  if (redraw(root, data.html, "data-word")) {
    tip.hidden = true;
    if (root.textContent === text) root.firstElementChild.scrollTop = scrolled;
  }
  const words = [...root.querySelectorAll("[data-word]")];
  const pressed = new Set(data.pressed);
  const press = () => words.forEach((word, place) => word.setAttribute("aria-pressed", pressed.has(place)));
  press();
  for (const word of words) {
    word.role = "button";
    if (word.title) word.dataset.tip = word.ariaDescription = word.title;
    word.removeAttribute("title");
  }
  if (words.length) (root.querySelector("mark [data-word]") ?? words[0]).tabIndex = 0; // the one stop for Tab

  function toggle(word, onlyHere) {
    const on = !pressed.has(+word.dataset.word);
    for (const other of onlyHere ? [word] : words.filter(({ dataset }) => dataset.same === word.dataset.same)) {
      pressed[on ? "add" : "delete"](+other.dataset.word);
    }
    press();
    let [start, end] = [+word.dataset.word, +word.dataset.word + on];
    while (on && pressed.has(start - 1)) start--;
    while (on && pressed.has(end)) end++;
    report(start, end);
  }

  function report(start, end) {
    const phrase = end - start > LONGEST_PHRASE ? [0, 0] : [start, end];
    setStateValue("pressed", { words: [...pressed], phrase, at: Date.now() }); // news, even when Back undid the same
  }

  const show = (word) => showTip(root.parentElement, tip, word);
  root.onclick = ({ target, shiftKey }) => {
    const selected = shiftKey ? [] : selectedWords(words);
    if (selected.length > 1) report(+selected[0].dataset.word, +selected.at(-1).dataset.word + 1);
    else if (target.dataset.word) toggle(target, shiftKey);
  };
  root.onmousedown = (event) => !event.shiftKey; // or a Shift-click would select
  root.onmouseover = ({ target }) => show(target);
  root.onmouseleave = () => show(null);
  root.onkeydown = (event) => {
    const { target, key } = event;
    if (!target.dataset.word) return;
    if (key === "Escape") show(null);
    if (key === "Enter" || key === " ") toggle(target, event.shiftKey);
    else if (key.startsWith("Arrow")) neighbour(words, target, key)?.focus();
    else return;
    event.preventDefault();
  };
  root.listening?.abort();
  root.listening = new AbortController();
  root.addEventListener("focusin", ({ target }) => show(target), { signal: root.listening.signal });
  root.addEventListener("focusout", () => show(null), { signal: root.listening.signal });
}
