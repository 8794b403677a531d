// The one search for labels, which every page uses: an exact code first, and then words in any order.

const LONGEST_CODE = 20; // that is shown, as in domain/label_names.py

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ł", "l");
const bare = (code) => code.replace(/[\s.\-_/]/g, ""); // so that 0111 finds 01.1.1

class Labels extends Map {
  // A parent's row comes before its children's.
  constructor(rows) {
    super();
    for (const [id, parent, name, fullCode, about, synonyms] of rows) {
      const path = [...(this.get(parent)?.path ?? []), name];
      const above = path.slice(0, -1).reverse().join(" ‹ ");
      const code = fullCode.length > LONGEST_CODE || `${name} `.startsWith(`${fullCode} `) ? "" : fullCode;
      const [key, title, known, placed, described] = [fullCode, name, synonyms, above, about].map(folded);
      const fields = [title, `${title} ${known}`, `${title} ${known} ${placed}`, `${title} ${known} ${placed} ${described}`];
      this.set(id, { id, parent, name, code, about, path, above, key, title, fields });
    }
  }

  names = (ids) => ids.map((id) => this.nameOf(id)).join("; ");

  // With its parent, where it has no code and another label has its name.
  nameOf(id) {
    if (!this.has(id)) return "a removed label";
    const { code, name, parent } = this.get(id);
    const unclear = !code && this.has(parent) && [...this.values()].some((other) => other.id !== id && other.name === name);
    return unclear ? `${name} (${this.get(parent).name})` : `${code} ${name}`.trim();
  }

  // The ids of the matches, best first. A word matches the start of a code, or any part of a name,
  // a synonym, an ancestor or the description, which count in that order.
  search(query) {
    const words = folded(query).split(/[\s()‹›>,]+/).filter(Boolean);
    const whole = folded(query.trim());
    const digits = bare(whole);
    const rank = ({ key, title, fields }) => {
      const code = bare(key);
      const rest = words.filter((word) => !(bare(word) && code.startsWith(bare(word))));
      const byCode = digits !== "" && code.startsWith(digits);
      const starts = rest.every((word) => ` ${title}`.includes(` ${word}`));
      const held = fields.map((field) => rest.every((word) => field.includes(word)));
      return [key === whole, byCode && code === digits, title === whole, byCode, title.startsWith(whole), starts, ...held].indexOf(true);
    };
    return [...this.values()]
      .map((label) => [rank(label), label])
      .filter(([place]) => place >= 0)
      .sort(([a, one], [b, other]) => a - b || one.key.length - other.key.length || one.path.length - other.path.length || one.key.localeCompare(other.key))
      .map(([, label]) => label.id);
  }
}
