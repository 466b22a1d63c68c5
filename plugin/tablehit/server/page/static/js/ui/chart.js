// Draws the server's Vega-Lite spec in the page's colours. Its library is loaded when one is first shown.
import { html, useEffect, useRef, useState } from "../../vendor/preact.js";
import { t } from "../i18n.js";
import { theme } from "../theme.js";

const HEIGHT = 220;
const AXIS_WIDTH = 70;
const LETTER_WIDTH = 7;
const WIDEST_BAR = 56;
const OTHER_SERIES = ["#e8963a", "#5b8def", "#c25ea0", "#8fae3e", "#8a6fe0", "#d9594c", "#3aa7c9", "#a8845c", "#8b949c"];

export function Chart({ spec }) {
  const host = useRef();
  const [width, setWidth] = useState(0);
  const [failed, setFailed] = useState(false);
  const shade = theme.use();

  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWidth(Math.floor(contentRect.width)));
    observer.observe(host.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (!width) return;
    const drawing = draw(host.current, spec, width).catch(() => setFailed(true)); // the table has the same figures
    return () => drawing.then((view) => view?.finalize());
  }, [spec, width, shade]);

  return html`<figure class="chart" ref=${host} hidden=${failed} aria-label=${t("A chart of the result")} />`;
}

async function draw(container, spec, width) {
  const { compile, expressionInterpreter, parse, View } = await import("../../vendor/charts.js");
  const sized = { ...spec, width, height: spec.height?.step ? spec.height : HEIGHT, autosize: { type: "fit-x", contains: "padding" } };
  const compiled = compile({ ...sized, encoding: withLegibleLabels(spec, width), config: appearance(container, spec, width) }).spec;
  // The interpreter runs Vega's expressions without eval, which the page's policy forbids.
  return new View(parse(compiled, null, { ast: true }), { expr: expressionInterpreter, renderer: "svg", container }).runAsync();
}

/** The spec is laid out for a wide chart. Slant the names under the bars where they would run into each other. */
function withLegibleLabels({ encoding, data }, width) {
  if (encoding.x.type !== "nominal") return encoding;
  const names = [...new Set(data.values.map(({ x }) => x))];
  const longest = Math.max(...names.map((name) => name.replace(/[^ -\u024f]/g, "..").length)); // CJK is twice as wide
  const isCrowded = names.length * longest * LETTER_WIDTH > width - AXIS_WIDTH;
  return isCrowded ? { ...encoding, x: { ...encoding.x, axis: { labelAngle: -35, labelLimit: 110 } } } : encoding;
}

function appearance(container, spec, width) {
  // Vega needs plain colours, so the style sheet lends them through properties that the browser resolves.
  const { color: text, borderTopColor: line, outlineColor: accent, fontFamily: font } = getComputedStyle(container);
  const labels = { labelColor: text, titleColor: text, labelFontSize: 12, titleFontSize: 12, titleFontWeight: 500 };
  const band = width / spec.data.values.length;
  return {
    font,
    background: null,
    view: { stroke: null },
    mark: { color: accent },
    bar: { cornerRadiusEnd: 3 },
    scale: { bandPaddingInner: spec.height?.step ? 0.25 : Math.min(0.8, Math.max(0.25, 1 - WIDEST_BAR / band)) },
    range: { category: [accent, ...OTHER_SERIES] },
    axis: { ...labels, domainColor: line, gridColor: line, ticks: false, labelPadding: 6, titlePadding: 10 },
    axisQuantitative: { tickCount: 5, domain: false },
    axisTemporal: { tickCount: Math.min(6, new Set(spec.data.values.map(({ x }) => x)).size), grid: false },
    legend: { ...labels, orient: "top" },
  };
}
