// The learning curve.

let plot;

const axis = (text) => ({
  label: text, stroke: theme.muted, font: `12px ${FONT}`, labelFont: `12.5px ${FONT}`,
  grid: { stroke: theme.line, width: 1 }, ticks: { show: false },
});
// Away from the cursor, the legend gives the last values.
const value = (chart, under, line, index) => number(index == null ? chart.data[line].at(-1) : under);
const series = (text, stroke, width, more) => ({
  label: text, stroke, width, value, points: { show: (chart) => chart.data[0].length < 3 }, ...more,
});
const short = (value) => value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 5 });
const axes = (...texts) => texts.map((text, side) => ({ ...axis(text), size: side ? 52 : 30, values: (_, ticks) => ticks.map(short) }));
function drawCurve(height) {
  const rows = data.curve, column = (key) => rows.map((row) => row[key]);

  /** The target, and a line at each restart while there are few enough to tell apart. */
  function drawMarks({ ctx, bbox, valToPos }) {
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    ctx.beginPath();
    const restarts = rows.filter((row, index) => row.restarts > (rows[index - 1]?.restarts ?? 0));
    for (const row of restarts.length <= 40 ? restarts : []) {
      ctx.moveTo(valToPos(row.evaluations, "x", true), bbox.top);
      ctx.lineTo(valToPos(row.evaluations, "x", true), bbox.top + bbox.height);
    }
    if (data.target != null) {
      const y = valToPos(data.target, "y", true);
      ctx.moveTo(bbox.left, y);
      ctx.lineTo(bbox.left + bbox.width, y);
      label(ctx, `target ${number(data.target)}`, bbox.left + 6, y - 9 * uPlot.pxRatio, { size: 12 * uPlot.pxRatio });
    }
    ctx.setLineDash([4, 5]);
    Object.assign(ctx, { strokeStyle: theme.muted, lineWidth: 1 });
    ctx.stroke();
    ctx.restore();
  }

  plot?.destroy();
  plot = new uPlot({
    width: byId("curve").clientWidth, height,
    scales: {
      x: { time: false },
      y: { range: (_, low, high) => uPlot.rangeNum(low, Math.max(high, data.target ?? high), 0.08, true) },
    },
    axes: axes("evaluations", data.fitness),
    series: [
      { label: "evaluations", value },
      series("mean", theme.guide, 1.5),
      series("best", theme.second, 1.25),
      series("champion", theme.accent, 2.5, { paths: uPlot.paths.stepped({ align: 1 }) }),
    ],
    hooks: { draw: [drawMarks] },
  }, ["evaluations", "mean", "best", "champion"].map(column), byId("curve"));
}
