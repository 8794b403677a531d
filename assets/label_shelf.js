// Keeps a tree where label_picker.js finds it.

export default function ({ data }) {
  const { key, rows } = unpacked(data);
  (window.htcTrees ??= {})[key] = { rows };
}
