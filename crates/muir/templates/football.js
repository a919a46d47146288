// What football adds to the page: the ball's trail, roles, the score, and earlier generations.
const isMatch = frames[0].score != null;
const frameAt = (time) => frames[Math.max(0, Math.min(frames.length, Math.floor(time)) - 1)];
const ANCESTOR_COLOURS = ["#7a1f5c", "#e0523a", "#12395e", "#20c4d8"];
const ancestorColour = (index) => (index === data.ancestors.length - 1 ? "#f2b705" : ANCESTOR_COLOURS[index]);
let gaugePlot;

function describeTeams() {
  const roles = data.network.roles
    .filter((role) => frames.some(({ roles }) => roles?.includes(role[0].toUpperCase())))
    .map((role) => `${role[0].toUpperCase()} ${role === "ball" ? "on the ball" : role}`);
  return ["Yellow is the champion's team, and attacks to the right. The network and the actions are those of its last shirt.", ...roles].join(" · ");
}

function drawTrail(context, scale, time) {
  const ball = scene.actors.length - 1;
  let to = poseAt(time, ball);
  for (let age = 0, step = Math.floor(time); age < 14 && step >= 0; age++, step--) {
    const from = posesAt(step)[ball];
    if (Math.hypot(to[0] - from[0], to[1] - from[1]) > 4) break;
    Object.assign(context, { strokeStyle: theme.chalk, globalAlpha: 0.6 * (1 - age / 14), lineWidth: (4 - age / 5) / scale });
    context.beginPath();
    context.moveTo(from[0], from[1]);
    context.lineTo(to[0], to[1]);
    context.stroke();
    to = from;
  }
  context.globalAlpha = 1;
}

/** `onScreen` turns a place on the pitch into pixels. */
function drawMatch(context, time, onScreen) {
  const { score, note, roles } = frameAt(time), [middle, top] = onScreen([0, scene.max[1]]);
  const radius = onScreen([scene.actors[0].parts[0].radius, 0])[0] - middle;
  [...(roles ?? "")].forEach((role, actor) => {
    label(context, role, ...onScreen(poseAt(time, actor)), { align: "center", colour: theme.shadow, size: 1.35 * radius, weight: 700 });
  });
  if (note) label(context, note, middle, top + 58, { align: "center", colour: theme.chalk, size: note === "Goal!" ? 34 : 16, weight: 700 });
  if (!score) return;
  const seconds = Math.floor(time * scene.seconds_per_step), clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  context.fillStyle = theme.shadow;
  context.beginPath();
  context.roundRect(middle - 74, top, 148, 28, [0, 0, 9, 9]);
  context.fill();
  label(context, clock, middle, top + 14, { align: "center", colour: theme.chalk, size: 13 });
  [theme.home, theme.away].forEach((colour, side) => label(context, score[side], middle + (side ? 48 : -48), top + 15, { align: "center", colour, size: 19, weight: 700 }));
}

function drawAncestorPaths(context, scale) {
  data.ancestors.forEach(({ path }, index) => {
    context.beginPath();
    path.forEach((point) => context.lineTo(...point));
    Object.assign(context, { strokeStyle: ancestorColour(index), lineWidth: 2.5 / scale });
    context.stroke();
  });
}

function drawAncestors() {
  drawScene(byId("ancestors"), 0, { ancestors: true });
  const steps = Array.from({ length: Math.max(...data.ancestors.map(({ gauge }) => gauge.length)) }, (_, step) => step + 1);
  gaugePlot?.destroy();
  gaugePlot = new uPlot({
    width: byId("gauges").clientWidth,
    height: Math.max(220, byId("ancestors").clientHeight - 60),
    scales: { x: { time: false } },
    axes: axes("step", data.gauge),
    series: [{ label: "step", value }, ...data.ancestors.map((one, index) => series(one.label, ancestorColour(index), 2))],
  }, [steps, ...data.ancestors.map(({ gauge }) => steps.map((step) => gauge[step - 1] ?? null))], byId("gauges"));
}
