// HTML whose buttons each stand for a choice, held as JSON in data-pick.

// Scrolls a box to where it was, or to its chosen button if that is out of sight. The page stays still.
function showChosen(box, scrolled) {
  if (!box) return;
  const top = box.querySelector('[aria-pressed="true"]')?.offsetTop ?? scrolled;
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
    const next = order.slice(order.indexOf(here) + 1).find((other) => !byRow || other.offsetTop !== here.offsetTop);
    event.preventDefault();
    if (!next) return;
    [here.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".htc-root");
  const scrolled = root.querySelector(".htc-scrolls")?.scrollTop ?? 0;
  if (redraw(root, unpacked(data).html, "data-name")) {
    showChosen(root.querySelector(".htc-scrolls"), scrolled);
    walkable(root.querySelector(".htc-scrolls"));
  }
  root.onclick = ({ target }) => {
    const button = target.closest("[data-pick]");
    if (button) setTriggerValue("picked", { choice: JSON.parse(button.dataset.pick) });
  };
}
