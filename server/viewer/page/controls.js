// Joins the buttons, the fields and the keys to what they do.

function listenToPlayer(player) {
  const {camera} = player;
  const pickByValue = value => player.pick(value ? value.split(",").map(Number) : null);
  const pickNext = offset => {
    const values = [...$("agent").options].map(({value}) => value);
    pickByValue(values.at((values.indexOf(String(player.picked ?? "")) + offset) % values.length));
  };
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
  addEventListener("keydown", event => {
    const action = keys[event.key.toLowerCase()];
    const typing = event.target.matches("select, input:not([type=range], [type=checkbox]), .sections div");
    const pressing = event.key === " " && event.target.matches("button, summary, [type=checkbox]");
    if (!action || typing || pressing || event.ctrlKey || event.metaKey || event.altKey || player.panes.length === 0) return;
    event.preventDefault();
    action(event);
  });
  const buttons = {play: " ", back: "arrowleft", forward: "arrowright", "zoom-in": "+", "zoom-out": "-", "zoom-fit": 0};
  for (const [id, key] of Object.entries(buttons)) $(id).onclick = keys[key];
  $("speed").replaceChildren(...SPEEDS.map(speed => option(speed, `${speed} / s`)));
  $("speed").onchange = () => player.setSpeed(Number($("speed").value));
  $("scrub").oninput = () => player.scrub(Number($("scrub").value));
  $("agent").onchange = () => pickByValue($("agent").value);
  $("knows").onchange = keys.k;
}

function listenToSetup(address) {
  const {form, player, store} = address;
  const on = (target, type, handle) => target.addEventListener(type, attempt(handle));
  const applyForm = () => address.go(form.values());
  // Focus moves to the game, so that space pauses it instead of opening it again.
  const watch = async () => {
    const shown = await applyForm();
    if (!shown) return;
    player.restart();
    player.panes[0].stage.canvas.focus();
  };
  const openReplays = async files => {
    if (files.length > 2) throw new Error(`Two replays can play side by side, and these are ${files.length}.`);
    const values = new URLSearchParams();
    for (const file of files) values.append("replay", await store.add(REPLAYS, file.name, await base64(file)));
    if (files.length > 0) await address.go(values);
  };
  const addCheckpoints = async files => {
    for (const file of files) await form.addCheckpoint(file);
    if (files.length > 0) await applyForm();
  };

  on($("form"), "change", applyForm);
  on($("form"), "submit", event => {
    event.preventDefault();
    return watch();
  });
  on($("shuffle"), "click", () => {
    $("seed").value = Math.floor(Math.random() * 1e6);
    form.changed();
    return watch();
  });
  on($("leave"), "click", watch);
  on($("env"), "change", () => address.go(new URLSearchParams({batch: address.values.get("batch"), env: $("env").value})));
  on($("open-replay"), "click", async () => openReplays(await chooseFiles({multiple: true})));
  on($("open-checkpoint"), "click", async () => addCheckpoints(await chooseFiles({multiple: true})));
  on($("forget"), "click", async () => {
    await store.clear();
    form.fill(form.values());
  });
  on(window, "drop", event => {
    event.preventDefault();
    const files = [...event.dataTransfer.files];
    return files.every(file => file.name.endsWith(".safetensors")) ? addCheckpoints(files) : openReplays(files);
  });
  on(window, "popstate", () => address.follow());
  addEventListener("dragover", event => event.preventDefault());
  // A page that comes back from the browser's cache finds its sessions gone, and opens them again.
  addEventListener("pagehide", () => player.panes.forEach(pane => pane.close()));
}
