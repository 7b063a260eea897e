// Throughput, latency and spend over a run's running time.
/** @import {Point, Snapshot, Timeline} from "./types.js" */
import { getOfRun } from "./api.js";
import { html, onResize, show, svg } from "./dom.js";
import { compact, dollars, duration, joined, roundedUp } from "./format.js";
import { card } from "./parts.js";

/** @typedef {{name: string, colour: string, values: (number | null)[], isTotal?: boolean}} Series */
/** @typedef {{times: number[], series: Series[], format: (value: number) => string, namesLatest?: boolean}} Plot */

const frame = { height: 132, top: 8, bottom: 112, left: 48 };

class Chart {
  /** @type {Plot} */
  #plot = { times: [], series: [], format: compact };
  /** @type {number | null} */
  #pointerX = null;
  #legend = html("ul", { class: "legend" });
  #picture = svg("svg", { class: "chart", height: frame.height, role: "img" });

  /** @param {string} title */
  constructor(title) {
    this.element = card(title, this.#legend, this.#picture);
    this.#picture.ariaLabel = `${title} over time`;
    this.#picture.onpointermove = this.#picture.onpointerleave = (event) => {
      this.#pointerX = event.type === "pointermove" ? event.clientX - this.#picture.getBoundingClientRect().left : null;
      this.#draw();
    };
    onResize(this.#picture, () => this.#draw());
  }

  /** @param {Plot} plot */
  update(plot) {
    this.#plot = plot;
    this.#draw();
  }

  #draw() {
    const { times, series, format, namesLatest } = this.#plot;
    const right = this.#picture.getBoundingClientRect().width - 4;
    if (times.length === 0 || right < frame.left) return;
    const span = times[times.length - 1] || 1;
    const ceiling = 2 * roundedUp((Math.max(...series.flatMap(({ values }) => values.map(Number))) || 2) / 2);
    const xs = times.map((time) => frame.left + ((right - frame.left) * time) / span);
    const yOf = (/** @type {number} */ value) => frame.bottom - ((frame.bottom - frame.top) * value) / ceiling;
    const pointer = this.#pointerX;
    const at = pointer === null ? -1 : xs.findIndex((x) => x >= pointer);

    show(
      this.#picture,
      [0, ceiling / 2, ceiling].map((value) => [
        svg("path", { class: "rule", d: `M${frame.left} ${yOf(value)}H${right}` }),
        svg("text", { x: frame.left - 8, y: yOf(value), "text-anchor": "end" }, format(value)),
      ]),
      svg("text", { x: frame.left, y: frame.height - 6 }, "0s"),
      svg("text", { x: right, y: frame.height - 6, "text-anchor": "end" }, duration(span)),
      series.map(({ colour, values, isTotal }) => {
        const corners = values.flatMap((value, index) => (value === null ? [] : [[xs[index], yOf(value)]]));
        if (corners.length === 0) return null;
        const line = `M${frame.left} ${isTotal ? frame.bottom : corners[0][1]}L${corners.join("L")}`;
        return svg(
          "g",
          { class: colour },
          svg("path", { class: "area", d: `${line}V${frame.bottom}H${frame.left}z` }),
          svg("path", { class: "line", d: line }),
        );
      }),
      at >= 0 && svg("path", { class: "pointer", d: `M${xs[at]} ${frame.top}V${frame.bottom}` }),
      at >= 0 &&
        svg(
          "text",
          { x: (frame.left + right) / 2, y: frame.height - 6, "text-anchor": "middle" },
          `at ${duration(times[at])}`,
        ),
    );
    show(
      this.#legend,
      series.map(({ name, colour, values }) => {
        const value = at >= 0 ? values[at] : namesLatest ? values.findLast((each) => each !== null) : null;
        return html("li", { class: colour }, joined(name, value != null && format(value)));
      }),
    );
  }
}

/**
 * How many of something came in each second of each interval. The last interval may have only just begun,
 * so it is taken together with the one before it.
 * @param {Point[]} points
 * @param {"ok" | "failed" | "calls"} field
 */
function ratesOf(points, field) {
  return points.map((point, index) => {
    const first = index > 0 && index === points.length - 1 ? index - 1 : index;
    const seconds = point.seconds - (points[first - 1]?.seconds ?? 0);
    return seconds > 0 ? (point[field] + (first < index ? points[first][field] : 0)) / seconds : null;
  });
}

/** @param {string} id */
export function timeCharts(id) {
  const [throughput, latency, spend] = ["Throughput", "Latency", "Spend"].map((title) => new Chart(title));
  const element = html("div", { class: "charts", hidden: true }, throughput.element, latency.element, spend.element);
  let isReadingOn = false;

  /**
   * Each request reads a little more of a long journal, and the pace of polling might never reach its end.
   * @param {Snapshot} run
   */
  async function readOn(run) {
    isReadingOn = true;
    // The page's own refresh reports a failure.
    const timeline = await getOfRun(id, "timeline").catch(() => null);
    isReadingOn = false;
    if (timeline && element.isConnected && !document.hidden) update(run, timeline);
  }

  /**
   * @param {Snapshot} run
   * @param {Timeline} timeline
   */
  function update(run, { points, complete }) {
    if (!complete && !isReadingOn) void readOn(run);
    element.ariaBusy = String(!complete);
    element.hidden = points.length < 2;
    const times = points.map((point) => point.seconds);
    /** @type {(name: string, colour: string, field: keyof Point) => Series} */
    const series = (name, colour, field) => ({ name, colour, values: points.map((point) => point[field]) });
    /** @type {(name: string, colour: string, field: "ok" | "failed" | "calls") => Series} */
    const rate = (name, colour, field) => ({ name, colour, values: ratesOf(points, field) });
    const namesLatest = complete && run.status === "running";
    throughput.update({
      times,
      namesLatest,
      format: (value) => `${compact(value)}/s`,
      series:
        run.branches.total > 0
          ? [rate("ok", "ok", "ok"), rate("failed", "failed", "failed")]
          : [rate("calls", "ok", "calls")],
    });
    latency.update({
      times,
      namesLatest,
      format: (ms) => duration(ms / 1000),
      series: [series("median", "started", "p50_ms"), series("95%", "below", "p95_ms")],
    });
    const isPriced = run.cost_usd !== undefined;
    const spent = isPriced ? series("total", "started", "cost_usd") : series("tokens", "started", "tokens");
    spend.update({
      times,
      namesLatest: complete,
      format: isPriced ? (usd) => (usd < 100 ? dollars(usd) : `$${compact(usd)}`) : compact,
      series: [{ ...spent, isTotal: true }],
    });
  }

  return { element, update };
}
