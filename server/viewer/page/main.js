// Joins the controls and the keys to the player.

const player = new Player(describeFrames);
const chart = new Chart($("chart"), clock => player.live || player.seek(clock));
const {camera} = player;
let form;

/** Sets a property only if it differs, since this runs for every animation frame. */
function keep(id, property, value) {
  if (String($(id)[property]) !== String(value)) $(id)[property] = value;
}

/** Replaces an element's children only when what they show has changed. */
function keepChildren(id, content, make) {
  const key = JSON.stringify(content);
  if ($(id).shown !== key) $(id).replaceChildren(...make());
  $(id).shown = key;
}

async function watch(requests) {
  report();
  document.body.ariaBusy = true;
  try {
    await player.open(requests);
  } finally {
    document.body.ariaBusy = false;
  }
  if (player.panes.length === 0) return; // a later request has overtaken this one
  const [{session: {scoring}}] = player.panes;
  $("measure").replaceChildren(option("score", scoring.name), option("progress", scoring.progress));
  // A race scores its limit until it ends, so its progress tells more.
  $("measure").value = scoring.higher_is_better ? "score" : "progress";
  $("env-row").hidden = !player.live;
  $("scrub").disabled = $("back").disabled = player.live;
}

async function watchForm() {
  await watch(form.requests());
  history.replaceState(null, "", `?${form.query()}`);
}

const watchLive = () => watch([{batch: linked.get("batch"), env: Number($("env").value)}]);

async function watchReplays(files) {
  if (files.length > 0) await watch(await Promise.all(files.slice(0, 2).map(async file => ({replay: await base64(file)}))));
}

function describeFrames(frames) {
  const [{session}] = player.panes;
  // Two replays need not share their seed or parameters.
  const terms = [...new Set(player.panes.map(pane => pane.terms))].join(" versus ");
  keepChildren("title", [session.game, terms], () => [element("b", {}, session.game), terms]);
  keepChildren("map-note", session.note, () => [session.note]);
  const [{legend, background}] = frames;
  keepChildren("legend", [legend, background], () => legend.map(key => legendItem(key, background)));

  const present = frames.flatMap(frame => frame.agents.flatMap((slots, role) => slots.map(slot => [role, slot])));
  const agents = [...present, ...player.picked ? [player.picked] : []].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const names = [...new Map(agents.map(([role, slot]) => [`${role},${slot}`, `${session.roles[role]} ${slot}`]))];
  keepChildren("agent", names, () => [option("", "none picked"), ...names.map(name => option(...name))]);
}

function showState() {
  const {panes, first, last, clock, live} = player;
  keep("play", "textContent", player.playing ? "Pause" : "Play");
  keep("clock", "textContent", live ? `time ${clock}` : `time ${clock} of ${last}`);
  keep("scrub", "min", first);
  keep("scrub", "max", last);
  keep("scrub", "value", clock);
  keep("speed", "value", player.speed);
  keep("agent", "value", player.picked ?? "");
  keep("knows", "disabled", !player.picked);
  keep("knows", "checked", player.knows);
  chart.paint(panes, $("measure").value || "score", first, Math.max(...panes.map(pane => pane.last)), clock);
}

function animate(now, before = now) {
  requestAnimationFrame(next => animate(next, now));
  if (player.panes.length === 0) return;
  // A tab that was hidden goes on from where it was.
  player.animate(Math.min(now - before, 250) / 1000);
  showState();
}

const pickByValue = value => player.pick(value ? value.split(",").map(Number) : null);

function pickNext(offset) {
  const values = [...$("agent").options].map(({value}) => value);
  pickByValue(values.at((values.indexOf(String(player.picked ?? "")) + offset) % values.length));
}

const changeSpeed = offset => player.setSpeed(SPEEDS[SPEEDS.indexOf(player.speed) + offset] ?? player.speed);

const keys = {
  " ": () => player.toggle(),
  arrowleft: event => player.step(event.shiftKey ? -10 : -1),
  arrowright: event => player.step(event.shiftKey ? 10 : 1),
  home: () => player.step(-Infinity),
  end: () => player.step(Infinity),
  "[": () => changeSpeed(-1),
  "]": () => changeSpeed(1),
  "+": () => camera.zoomBy(1.5),
  "=": () => camera.zoomBy(1.5),
  "-": () => camera.zoomBy(1 / 1.5),
  0: () => camera.fit(),
  w: () => camera.pan(0, -0.15),
  a: () => camera.pan(-0.15, 0),
  s: () => camera.pan(0, 0.15),
  d: () => camera.pan(0.15, 0),
  n: () => pickNext(1),
  p: () => pickNext(-1),
  escape: () => player.pick(null),
  k: () => player.knows = Boolean(player.picked) && !player.knows,
};

function onKey(event) {
  const action = keys[event.key.toLowerCase()];
  const typing = event.target.matches("select, input:not([type=range], [type=checkbox])");
  const pressing = event.key === " " && event.target.matches("button, summary, [type=checkbox]");
  if (!action || typing || pressing || event.ctrlKey || event.metaKey || event.altKey || player.panes.length === 0) return;
  event.preventDefault();
  action(event);
}

function listen() {
  const on = (id, type, handle) => $(id).addEventListener(type, async event => {
    try {
      await handle(event);
    } catch (error) {
      report(error);
    }
  });
  // Focus moves to the game, so that space pauses it instead of opening it again.
  const focusGame = () => player.panes[0]?.stage.canvas.focus();
  on("form", "submit", event => {
    event.preventDefault();
    return watchForm().then(focusGame);
  });
  on("shuffle", "click", () => {
    $("seed").value = Math.floor(Math.random() * 1e6);
    return watchForm().then(focusGame);
  });
  on("open-replay", "click", async () => watchReplays(await chooseFiles({multiple: true})));
  on("open-checkpoint", "click", async () => {
    for (const file of await chooseFiles()) await form.addCheckpoint(file);
  });
  on("env", "change", watchLive);
  for (const [id, key] of Object.entries({play: " ", back: "arrowleft", forward: "arrowright", "zoom-in": "+", "zoom-out": "-", "zoom-fit": 0})) {
    on(id, "click", keys[key]);
  }
  on("scrub", "input", event => player.seek(Number(event.target.value)));
  on("speed", "change", event => player.setSpeed(Number(event.target.value)));
  on("agent", "change", event => pickByValue(event.target.value));
  on("knows", "change", keys.k);
  addEventListener("keydown", onKey);
  addEventListener("dragover", event => event.preventDefault());
  addEventListener("drop", event => {
    event.preventDefault();
    watchReplays([...event.dataTransfer.files]).catch(report);
  });
}

async function start() {
  $("speed").replaceChildren(...SPEEDS.map(speed => option(speed, `${speed} / s`)));
  form = new Form(await ask("GET", "menu"), linked);
  listen();
  animate(performance.now());
  $("env").value = linked.get("env") ?? 0;
  if (linked.has("batch")) return watchLive();
  form.check(linked);
  await watch(form.requests());
}

start().catch(report);
