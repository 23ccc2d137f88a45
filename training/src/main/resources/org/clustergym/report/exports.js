// A sheet of cells as Markdown or LaTeX, for the page and for the command's files. Names stay text in both.

/** The rank and the policy, which every table has. */
const LEADING_COLUMNS = 2;

/** About as many letters of \small type as fit across a page of one column. */
const PAPER_LETTERS = 88;
const PAPER_LINES = 40;
const CELL_LETTERS = 22;

const LATEX_SIGNS = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "[": "{[}",
  "*": "{*}",
  "µ": "$\\mu$",
};

function escapeMarkdown(text) {
  return escapeXml(text.replace(/[\\`*_[\]|~$]/g, "\\$&"));
}

function escapeLatex(text) {
  return text.replace(/[#$%&_{}\\~^<>|[*µ]/g, (sign) => LATEX_SIGNS[sign] || `\\${sign}`);
}

/** Columns of figures are aligned right. */
function isNumeric(sheet, column) {
  return sheet.lines.every((line) => line.cells[column].order !== null || !line.cells[column].text);
}

function markdownTable(sheet) {
  const row = (texts) => `| ${texts.map(escapeMarkdown).join(" | ")} |\n`;
  return [
    row(sheet.columns.map((column) => column.title)),
    `|${sheet.columns.map((_, i) => (isNumeric(sheet, i) ? "--:|" : "---|")).join("")}\n`,
    sheet.lines.map((line) => row(line.cells.map((cell) => cell.text + (cell.note && ` (${cell.note})`)))),
    sheet.notes.map((note, i) => `${i ? "" : "\n"}- ${escapeMarkdown(note)}\n`),
  ].flat().join("");
}

function markdownOf(sheet) {
  return `## ${escapeMarkdown(sheet.title)}\n\n${markdownTable(sheet)}`;
}

/** A cell as short lines. Its note stands under it in smaller type. */
function cellLines(cell) {
  const lines = (text, small) => (text ? wrap(text, CELL_LETTERS) : []).map((line) => ({ line, small }));
  return lines(cell.text, false).concat(lines(cell.note, true));
}

/** Columns and rows that do not fit the page go on in a further table. */
function latexOf(sheet) {
  const letters = sheet.columns.map((column, i) =>
    sheet.lines
      .flatMap((line) => cellLines(line.cells[i]).map((each) => each.line.length * (each.small ? 0.8 : 1)))
      .concat(column.title.split(" ").map((word) => Math.min(CELL_LETTERS, word.length)))
      .reduce((a, b) => Math.max(a, b)),
  );
  const leading = letters.slice(0, LEADING_COLUMNS).map((_, i) => i);
  const parts = [leading.slice()];
  letters.forEach((count, i) => {
    if (i < LEADING_COLUMNS) return;
    const last = parts[parts.length - 1];
    if (last.reduce((sum, at) => sum + letters[at] + 2, count) <= PAPER_LETTERS) last.push(i);
    else parts.push(leading.concat(i));
  });
  const caption = [sheet.title].concat(sheet.notes.map((note) => `${note}.`)).join(" ");
  const height = (lines) => lines.reduce((sum, line) => sum + Math.max.apply(null, line.cells.map((cell) => cellLines(cell).length)), 0);
  const pages = [[]];
  sheet.lines.forEach((line) => (height(pages[pages.length - 1].concat(line)) <= PAPER_LINES ? pages[pages.length - 1].push(line) : pages.push([line])));
  return parts
    .flatMap((columns, i) => pages.map((lines, page) => latexTable(sheet, lines, columns, letters, i || page ? "Continued from the table before." : caption)))
    .join("\n");
}

function latexTable(sheet, lines, columns, letters, caption) {
  const side = (i) => (isNumeric(sheet, i) ? "r" : "l");
  const row = (cell) => `${columns.map(cell).join(" & ")} \\\\`;
  const typeset = (part, i) => {
    const text = escapeLatex(part.line).replace(/-/g, () => (isNumeric(sheet, i) ? "$-$" : "-"));
    return part.small ? `{\\scriptsize ${text}}` : text;
  };
  const entry = (line) => {
    const cells = line.cells.map(cellLines);
    const tallest = columns.map((i) => cells[i]).reduce((a, b) => (b.length > a.length ? b : a));
    return tallest.map((_, at) => row((i) => (cells[i][at] ? typeset(cells[i][at], i) : ""))).join("[-2pt]\n");
  };
  const heading = (i) => wrap(sheet.columns[i].title, Math.ceil(letters[i])).map((part) => `\\strut ${escapeLatex(part)}`);
  return [
    "% ClusterGym leaderboard. It needs the packages booktabs and graphicx.",
    "\\begin{table*}",
    "\\centering\\small\\setlength{\\tabcolsep}{4pt}",
    `\\caption{${escapeLatex(caption)}}\\smallskip`,
    "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
    `\\begin{tabular}{${columns.map(side).join("")}}`,
    "\\toprule",
    row((i) => `\\shortstack[${side(i)}]{${heading(i).join("\\\\[-3pt]")}}`),
    "\\midrule",
    lines.map(entry),
    "\\bottomrule",
    "\\end{tabular}}",
    "\\end{table*}\n",
  ].flat().join("\n");
}

/** The command's files of tables, by name. */
function tableFiles(board) {
  return {
    "results.md": [`# ClusterGym leaderboard: ${escapeMarkdown(board.suite)}\n`].concat(board.wide.map(markdownOf)).join("\n"),
    "results.tex": board.narrow.map(latexOf).join("\n"),
  };
}

function summaryFile(sheet) {
  return { text: markdownTable(sheet) };
}
