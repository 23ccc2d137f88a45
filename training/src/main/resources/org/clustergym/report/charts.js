// What every page with charts shares. Names come from users, so they only ever become text.

const palette = () => [colour("agent"), colour("accent"), "#2da44e", "#bf3989", "#8250df", "#bf8700", "#1b7c83", "#6e7781"];

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function number(value, digits = Math.abs(value) >= 1000 ? 0 : Math.abs(value) < 1 && value !== 0 ? 3 : 1) {
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function save(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function axis(name, more) {
  return {
    name,
    nameLocation: "middle",
    nameGap: 28,
    scale: true,
    nameTextStyle: { color: colour("faint") },
    axisLabel: { color: colour("faint"), hideOverlap: true },
    axisLine: { lineStyle: { color: colour("line") } },
    splitLine: { lineStyle: { color: colour("line") } },
    ...more,
  };
}

function draw(id, option) {
  const chart = echarts.getInstanceByDom(byId(id)) ?? echarts.init(byId(id));
  chart.resize();
  const tooltip = { renderMode: "richText", confine: true, ...option.tooltip };
  chart.setOption({ animation: false, ...option, tooltip }, { notMerge: true });
}

/** Draws a chart again as SVG. The page uses a canvas, which is quicker. */
function saveChart(id) {
  const shown = echarts.getInstanceByDom(byId(id));
  const copy = echarts.init(null, null, { renderer: "svg", ssr: true, width: shown.getWidth(), height: shown.getHeight() });
  copy.setOption({ ...shown.getOption(), backgroundColor: colour("paper") });
  save(`${id}.svg`, "image/svg+xml", copy.renderToSVGString());
  copy.dispose();
}

/** Calls `show` now and when the colours change, and keeps its charts fitted to the window or the paper. */
function keepDrawn(show) {
  // A saved chart is for paper, so it has the light colours.
  function saveInLight(id) {
    document.documentElement.classList.add("light");
    show();
    saveChart(id);
    document.documentElement.classList.remove("light");
    show();
  }
  document.querySelectorAll("[data-save]").forEach((button) => (button.onclick = () => saveInLight(button.dataset.save)));
  function resize() {
    for (const box of document.querySelectorAll(".chart")) {
      const chart = echarts.getInstanceByDom(box);
      chart?.resize();
      chart?.getZr().flush(); // Printing does not wait for the next frame.
    }
  }
  matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", show);
  matchMedia("print").addEventListener("change", resize);
  addEventListener("resize", resize);
  show();
}
