// A learner's reward and tallies in each epoch of its life.
let lifePlots = [];

function drawLife() {
  lifePlots.forEach((chart) => chart.destroy());
  const all = Object.entries(data.life.series), card = byId("life");
  byId("life-note").textContent = `each epoch of ${number(data.life.epoch)} steps, as the mean of the fresh episodes`;
  card.replaceChildren(...all.map(() => document.createElement("div")));
  lifePlots = all.map(([name, values], index) => new uPlot({
    width: card.children[index].clientWidth,
    height: 220,
    scales: { x: { time: false }, y: { range: (_, low, high) => uPlot.rangeNum(Math.min(0, low), Math.max(0, high), 0.08, true) } },
    axes: axes("epoch", name),
    series: [{ label: "epoch", value }, series(name, theme.accent, 2)],
  }, [values.map((_, epoch) => epoch + 1), values], card.children[index]));
}
