// Draws a plot as the text of an SVG file. Java runs this script too, so it uses nothing of a browser.

const LIGHT = { paper: "#fff", ink: "#1c2128", faint: "#59636e", line: "#d8dee4" };

// From Okabe and Ito's colours, which the colour-blind can tell apart. No two of 35 series share a colour and a shape.
const COLOURS = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#808080"];
const SHAPES = ["m-4,0a4,4 0 1,0 8,0a4,4 0 1,0 -8,0", "m-3.5,-3.5h7v7h-7z", "m0,-5l4.5,8h-9z", "m0,-5l5,5l-5,5l-5,-5z", "m0,5l4.5,-8h-9z"];
const DASHES = ["none", "6 3", "2 3"];
const LETTER_PIXELS = 6.6;
const LINE_PIXELS = 15;

/** Names come from users, and stay text. */
function escapeXml(text) {
  return text.replace(/[\u0000-\u001f\ufffe\uffff]/g, " ").replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
}

function figure(value) {
  return String(Number(value.toPrecision(Math.abs(value) >= 1e4 ? Math.min(20, Math.floor(Math.log10(Math.abs(value))) + 1) : 4)));
}

/** Breaks a text into lines of at most so many letters, between words where it can. */
function wrap(text, letters) {
  const lines = [];
  (text.match(new RegExp(`[^ ]{1,${Math.floor(letters)}}`, "gu")) || []).forEach((word) => {
    if (lines.length && lines[lines.length - 1].length + word.length < letters) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  });
  return lines;
}

/** Fits the values between two pixels. It is logarithmic where they span over two powers of ten. */
function scaleOf(values, from, to) {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  const log = least > 0 && most > 100 * least;
  const scaled = log ? Math.log10 : (value) => value;
  const margin = most - least > 1e-9 * Math.abs(most) ? (scaled(most) - scaled(least)) / 20 : Math.abs(most) / 20 || 1;
  const low = scaled(least) - margin;
  const span = scaled(most) + margin - low;
  const power = Math.pow(10, Math.floor(Math.log10(span / 5)));
  const step = log ? Math.ceil(span / 5) : power * [1, 2, 5, 10].find((factor) => span / (factor * power) <= 6);
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= low + span; i++) ticks.push(log ? Math.pow(10, i * step) : i * step);
  return { log, ticks, at: (value) => Math.round(10 * (from + ((to - from) * (scaled(value) - low)) / span)) / 10 };
}

function tickLabel(value) {
  const size = [[1e9, "G"], [1e6, "M"], [1e3, "k"]].find((each) => Math.abs(value) >= 10 * each[0]) || [1, ""];
  return Number((value / size[0]).toPrecision(7)) + size[1];
}

/** Moves heights apart until their labels do not touch. They keep their order, and stay above the bottom. */
function spread(heights, bottom) {
  const order = heights.map((_, i) => i).sort((a, b) => heights[a] - heights[b] || a - b);
  const placed = heights.slice();
  order.forEach((at, i) => i && (placed[at] = Math.max(placed[at], placed[order[i - 1]] + LINE_PIXELS)));
  order.reverse().forEach((at, i) => (placed[at] = Math.min(placed[at], i ? placed[order[i - 1]] - LINE_PIXELS : bottom)));
  return placed;
}

/**
 * A plot has `titles`, the names `x` and `y`, and `series`. A series has `points`, each with x, y and a `tip`. It may have a `label`,
 * and be `joined` by a line or `featured`. A plot may have a `diagonal`, or `categories` that name the values of x.
 */
function svgOf(plot, width, theme) {
  const labelled = plot.series.filter((each) => each.label);
  const longest = labelled.reduce((most, each) => Math.max(most, each.label.length * (each.featured ? 1.1 : 1)), 0);
  const legend = labelled.length ? 50 + LETTER_PIXELS * longest : 16;
  const full = Math.round(Math.max(width, legend + 320));
  const titles = plot.titles.flatMap((title, i) => wrap(title, (full - 16) / (LETTER_PIXELS * (i ? 1 : 1.1))).map((line) => ({ line, bold: !i })));
  const box = { left: 66, right: Math.round(full - legend), top: 18 + LINE_PIXELS * titles.length };
  box.bottom = box.top + Math.max(270, LINE_PIXELS * labelled.length);
  const values = (key) => plot.series.flatMap((each) => each.points.flatMap((point) => (plot.diagonal ? [point.x, point.y] : [point[key]])));
  const x = scaleOf(values("x"), box.left, box.right);
  const y = scaleOf(values("y"), box.bottom, box.top);

  const line = (path, colour, more) => `<path d="${path}" fill="none" stroke="${colour}"${more || ""}/>`;
  const text = (left, top, anchor, content, more) => `<text x="${left}" y="${top}" text-anchor="${anchor}"${more || ""}>${escapeXml(content)}</text>`;
  const bold = (strong) => (strong ? ' font-weight="bold"' : "");
  const named = (name, scale) => name + (scale.log ? ", log scale" : "");
  const ends = labelled.map((each) => each.points[each.points.length - 1]);
  const heights = spread(ends.map((end) => y.at(end.y)), box.bottom);

  function drawSeries(series, i) {
    const colour = COLOURS[i % COLOURS.length];
    const stroke = ` stroke-width="${series.featured ? 2.5 : 1.3}" stroke-dasharray="${DASHES[Math.floor(i / COLOURS.length) % DASHES.length]}"`;
    const mark = (left, top, large, tip) =>
      `<path d="M0,0${SHAPES[i % SHAPES.length]}" transform="translate(${left},${top})${large ? " scale(1.5)" : ""}" fill="${colour}" ` +
      `stroke="${large ? theme.ink : theme.paper}" stroke-width=".7">${tip ? `<title>${escapeXml(tip)}</title>` : ""}</path>`;
    const parts = series.joined ? [line(`M${series.points.map((point) => `${x.at(point.x)},${y.at(point.y)}`).join("L")}`, colour, stroke)] : [];
    const large = series.featured && !series.joined;
    const marked = series.joined && series.points.length > 30 ? series.points.slice(-1) : series.points;
    marked.forEach((point) => parts.push(mark(x.at(point.x), y.at(point.y), large, point.tip)));
    const at = labelled.indexOf(series);
    if (at >= 0) {
      const top = heights[at];
      parts.unshift(line(`M${x.at(ends[at].x)},${y.at(ends[at].y)}H${box.right - 8}L${box.right + 12},${top}`, colour, ' stroke-dasharray="1 3" opacity=".7"'));
      if (series.joined) parts.push(line(`M${box.right + 12},${top}h24`, colour, stroke));
      parts.push(mark(box.right + 24, top, large), text(box.right + 40, top + 4, "start", series.label, bold(series.featured)));
    }
    return `<g class="series">${parts.join("")}</g>`;
  }

  // Featured series are drawn last, so that none is hidden.
  const drawn = plot.series.map(drawSeries);
  const layer = (featured) => drawn.filter((_, i) => !!plot.series[i].featured === featured);
  const xTicks = plot.categories ? plot.categories.map((_, i) => i) : x.ticks;
  return [
    `<svg class="clustergym" xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 ${full} ${box.bottom + 46}" font-family="sans-serif" font-size="12" fill="${theme.ink}">`,
    `<title>${escapeXml(plot.titles.join(". "))}</title><rect width="100%" height="100%" fill="${theme.paper}"/>`,
    titles.map((title, i) => text(8, 16 + LINE_PIXELS * i, "start", title.line, bold(title.bold))),
    xTicks.map((tick) => line(`M${x.at(tick)},${box.top}V${box.bottom}`, theme.line)),
    xTicks.map((tick) => text(x.at(tick), box.bottom + 16, "middle", plot.categories ? plot.categories[tick] : tickLabel(tick))),
    y.ticks.map((tick) => line(`M${box.left},${y.at(tick)}H${box.right}`, theme.line) + text(box.left - 6, y.at(tick) + 4, "end", tickLabel(tick))),
    line(`M${box.left},${box.top}V${box.bottom}H${box.right}${plot.diagonal ? `M${box.left},${box.bottom}L${box.right},${box.top}` : ""}`, theme.faint),
    text((box.left + box.right) / 2, box.bottom + 36, "middle", named(plot.x, x)),
    text(-(box.top + box.bottom) / 2, 14, "middle", named(plot.y, y), ' transform="rotate(-90)"'),
    layer(false),
    layer(true),
    "</svg>\n",
  ].flat().join("\n");
}
