// HTML whose buttons each stand for a choice, held as JSON in data-pick.

// Scrolls a box to where it was, or to its chosen button if that is out of sight. The page stays still.
function showChosen(box, scrolled) {
  if (!box) return;
  const top = box.querySelector('[aria-pressed="true"]')?.offsetTop ?? scrolled;
  box.scrollTop = top < scrolled || top > scrolled + box.clientHeight - 20 ? top - box.clientHeight / 2 : scrolled;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".htc-root");
  const scrolled = root.querySelector(".htc-scrolls")?.scrollTop ?? 0;
  if (redraw(root, unpacked(data).html, "data-name")) showChosen(root.querySelector(".htc-scrolls"), scrolled);
  root.onclick = ({ target }) => {
    const button = target.closest("[data-pick]");
    if (button) setTriggerValue("picked", { choice: JSON.parse(button.dataset.pick) });
  };
}
