// HTML whose buttons each stand for a choice, held as JSON in data-pick.

const topOf = (element) => Math.round(element.getBoundingClientRect().top);

// Scrolls a box to where it was, or to its chosen button if that is out of sight. The page stays still.
function showChosen(box, scrolled) {
  if (!box) return;
  const chosen = box.querySelector('[aria-pressed="true"]');
  const top = chosen ? topOf(chosen) - topOf(box) : scrolled;
  box.scrollTop = top < scrolled || top > scrolled + box.clientHeight - 20 ? top - box.clientHeight / 2 : scrolled;
}

// A box of many buttons is one stop for Tab. Arrows go from button to button, and ↑ and ↓ to the next row.
function walkable(box) {
  if (!box) return;
  const buttons = [...box.querySelectorAll("button")];
  const stop = box.querySelector('[aria-pressed="true"]') ?? buttons[0];
  for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
  box.onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!step) return;
    const [here, byRow] = [event.target, ["ArrowUp", "ArrowDown"].includes(event.key)];
    const order = step > 0 ? buttons : buttons.toReversed();
    const next = order.slice(order.indexOf(here) + 1).find((other) => !byRow || topOf(other) !== topOf(here));
    event.preventDefault();
    if (!next) return;
    [here.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
}

// On a narrow screen, what a click opens may lie far from it.
function reveal(root) {
  const opened = root.querySelector("[data-reveals]");
  const changed = root.revealed !== (root.revealed = opened?.dataset.reveals);
  if (!opened || !changed || !(opened.dataset.by in (window.htcChoice ?? {}))) return;
  window.htcChoice = null;
  const stacked = opened.offsetWidth > 0.7 * root.closest("[data-testid=stMainBlockContainer]")?.offsetWidth;
  if (stacked && (topOf(opened) < 60 || topOf(opened) > innerHeight - 200)) opened.scrollIntoView({ behavior: "smooth" });
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".htc-root");
  const { scrollTop: scrolled = 0, dataset: before } = root.querySelector(".htc-scrolls") ?? {};
  if (redraw(root, unpacked(data).html, "data-name")) {
    const box = root.querySelector(".htc-scrolls");
    showChosen(box, box?.dataset.part === before?.part ? scrolled : 0);
    walkable(box);
    reveal(root);
  }
  root.onclick = ({ target }) => {
    const button = target.closest("[data-pick]") ?? target.closest("tr")?.querySelector(".htc-opens");
    if (!button) return;
    window.htcChoice = JSON.parse(button.dataset.pick);
    setTriggerValue("picked", { choice: window.htcChoice });
  };
}
