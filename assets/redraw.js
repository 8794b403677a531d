// Shows HTML that Python has made, in which all users' text is escaped. The other scripts start with this.

const unpacked = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

function redraw(root, html, attribute) {
  if (root.shown === html) return false;
  root.shown = html;
  const focused = root.contains(document.activeElement) && document.activeElement.getAttribute(attribute);
  root.innerHTML = html;
  if (focused) root.querySelector(`[${attribute}="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  return true;
}
