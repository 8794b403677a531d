// A text with its kept words marked. Users' text only ever goes into textContent.

const LINES = ["solid", "dotted", "double", "dashed", "wavy"]; // so that colour is never the only signal

function element(tag, className, text) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  if (text !== undefined) node.textContent = text;
  return node;
}

function paint(node, labels, index) {
  node.style.setProperty("--colour", labels[index].colour);
  node.style.setProperty("--line", LINES[index % LINES.length]);
  return node;
}

function sample(labels, index) {
  return paint(element("span", "sample", labels[index].name), labels, index);
}

// The label that a word is shown for and its score, or null where the word is not kept.
function marking(word, chosen, gamma) {
  const score = chosen === null ? word.total : word.scores[chosen];
  return score > gamma ? { label: chosen ?? word.owner, score } : null;
}

function drawText(box, data, chosen) {
  const nodes = [];
  let pastWindow = false;
  const markWindowEnd = () => {
    const end = element("span", "window-end");
    end.dataset.note = data.windowNote;
    nodes.push(end);
    pastWindow = true;
  };
  data.words.forEach((word, index) => {
    nodes.push(word.before);
    if (word.pastWindow && !pastWindow) markWindowEnd();
    const mark = marking(word, chosen, data.gamma);
    const node = element(mark ? "mark" : "span", "", word.text);
    node.dataset.word = index;
    node.tabIndex = mark ? 0 : -1;
    if (mark) paint(node, data.labels, mark.label).style.setProperty("--shade", `${12 + 48 * Math.sqrt(mark.score)}%`);
    nodes.push(node);
  });
  if (data.restUnread) markWindowEnd();
  nodes.push(element("span", data.restUnread ? "unread" : "", data.rest));
  box.replaceChildren();
  for (const node of nodes) box.append(node);
}

function drawLegend(legend, data, chosen, choose) {
  const buttons = [null, ...data.labels.keys()].map((index) => {
    const button = element("button");
    const kept = data.words.filter((word) => marking(word, index, data.gamma)).length;
    button.append(index === null ? `All ${data.source} labels` : sample(data.labels, index), element("small", "", kept));
    button.title = `${index === null ? "All of them" : data.labels[index].path}: ${kept} kept`;
    button.setAttribute("aria-pressed", index === chosen);
    button.onclick = () => choose(index);
    return button;
  });
  legend.replaceChildren(...buttons);
}

function showTip(root, tip, node, data) {
  const word = data.words[node.dataset.word];
  const rows = word.scores.map((score, index) => {
    const row = element("div");
    row.append(sample(data.labels, index), element("span", "score", `${score > data.gamma ? "kept · " : ""}${score.toFixed(3)}`));
    return row;
  });
  tip.replaceChildren(element("strong", "", word.text), ...rows);
  tip.hidden = false;
  const [outer, inner] = [root.getBoundingClientRect(), node.getBoundingClientRect()];
  tip.style.left = `${Math.max(0, Math.min(inner.left - outer.left, outer.width - tip.offsetWidth))}px`;
  tip.style.top = `${inner.bottom - outer.top + 8}px`;
  node.setAttribute("aria-describedby", tip.id);
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".highlight");
  const [legend, box, tip] = [".legend", ".text", ".tip"].map((name) => root.querySelector(name));

  // A click on a label is drawn at once. When the server confirms it, there is nothing left to draw.
  function draw(chosen) {
    const picture = JSON.stringify({ ...data, chosen });
    if (picture === root.picture) return;
    root.picture = picture;
    tip.hidden = true;
    drawText(box, data, chosen);
    drawLegend(legend, data, chosen, (index) => {
      draw(index);
      legend.children[index === null ? 0 : index + 1].focus();
      setTriggerValue("picked", { index });
    });
  }

  const hide = () => (tip.hidden = true);
  const show = ({ target }) => (target.dataset.word ? showTip(root, tip, target, data) : hide());
  box.onmouseover = show;
  box.onmouseleave = hide;
  box.onkeydown = (event) => {
    if (event.key === "Escape") hide();
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (step && event.target.dataset.word) box.querySelector(`[data-word="${+event.target.dataset.word + step}"]`)?.focus();
  };
  root.listening?.abort();
  root.listening = new AbortController();
  box.addEventListener("focusin", show, { signal: root.listening.signal });
  box.addEventListener("focusout", hide, { signal: root.listening.signal });
  draw(data.chosen);
}
