// A text whose words can be struck out. Users' text only ever goes into textContent.

export default function ({ parentElement, data, setStateValue }) {
  const box = parentElement.querySelector(".text");
  if (box.drawn) return; // the server changes the component's key when it wants it drawn afresh
  box.drawn = true;
  const removed = new Set(data.removed);
  const nodes = data.words.map((word, index) => {
    const kept = word.total > data.gamma;
    const node = document.createElement(kept ? "mark" : "span");
    node.textContent = word.text;
    node.dataset.word = index;
    node.tabIndex = index ? -1 : 0;
    node.setAttribute("role", "button");
    node.setAttribute("aria-pressed", removed.has(index));
    if (kept) node.style.setProperty("--colour", data.labels[word.owner].colour);
    box.append(word.before, node);
    return node;
  });
  box.append(data.rest);

  function toggle(node) {
    const index = +node.dataset.word;
    if (!removed.delete(index)) removed.add(index);
    node.setAttribute("aria-pressed", removed.has(index));
    setStateValue("removed", [...removed]);
  }

  box.onclick = ({ target }) => target.dataset.word && toggle(target);
  box.onkeydown = (event) => {
    if (!event.target.dataset.word) return;
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (step) nodes[+event.target.dataset.word + step]?.focus();
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      toggle(event.target);
    }
  };
}
