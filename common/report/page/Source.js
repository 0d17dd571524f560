// Shows the user's source: excerpts with notes under their lines, and fixes as diffs.

class Sources {
  /** `margin` is the number of lines that the report holds on each side of a place. */
  constructor(files, margin) {
    this.files = new Map(files.map(({ file, lines }) => [file, new Map(lines)]));
    this.margin = margin;
  }

  /** Nothing if the report does not hold that line. */
  row(file, line, kind = "plain") {
    const text = this.files.get(file)?.get(line);
    return text !== undefined && codeRow(String(line), text, kind);
  }

  rows(file, first, last) {
    return Array.from({ length: last - first + 1 }, (_, offset) => this.row(file, first + offset));
  }

  /** A listing for each file. The notes that are among `steps` carry their numbers. */
  annotated(notes, steps = []) {
    return [...new Set(notes.map((note) => note.file))].map((file) =>
      listing(file, this.excerpts(file, notes.filter((note) => note.file === file), steps)));
  }

  excerpts(file, notes, steps) {
    const lines = [...new Set(notes.map((note) => note.line))].sort((a, b) => a - b);
    const rows = [];
    let next = 0;
    lines.forEach((line, index) => {
      const here = notes.filter((note) => note.line === line);
      const first = Math.max(next, line - this.margin);
      if (next && first > next)
        rows.push(element("div.skip"));
      next = Math.min(line + this.margin + 1, lines[index + 1] ?? Infinity);
      rows.push(this.rows(file, first, line - 1), this.row(file, line, kindOf(here[0])),
        here.map((note) => noteRow(note, steps.indexOf(note) + 1)), this.rows(file, line + 1, next - 1));
    });
    return rows;
  }

  diff({ file, line, removed, added }) {
    const after = line + removed.length;
    return listing(file, [
      this.rows(file, line - this.margin, line - 1),
      removed.map((text) => codeRow("\u2212", text, "removed")),
      added.map((text) => codeRow("+", text, "added")),
      this.rows(file, after, after + this.margin - 1),
    ]);
  }
}

function listing(file, rows) {
  return element("figure.listing", element("figcaption", file || "No source line is known"), rows);
}

function codeRow(gutter, text, kind) {
  return element(`div.row.${kind}`, element("span.gutter", gutter), element("code", text));
}

function noteRow(note, number) {
  const kind = kindOf(note);
  return element(`p.note.${kind}`, number && element(`span.number.${kind}`, String(number)),
    element("span", prose(note.message)));
}
