// Writes the player's state into the page around the panes. All but showSource run with every animation frame.

/** Puts the open replays or the live run in the form's place, since the form does not describe them. */
function showSource(values) {
  const [live, replay] = [isLive(values), isReplay(values)];
  $("form").hidden = live || replay;
  $("source").hidden = !live && !replay;
  $("env-row").hidden = !live;
  $("env").value = values.get("env") ?? 0;
  $("source-text").textContent = live ? "Watching a client's run, live." : `Playing back ${values.getAll("replay").join(" and ")}.`;
}

function showPlayer(player, chart) {
  const {panes} = player;
  keep($("game-view"), "hidden", panes.length === 0);
  keep($("inspector"), "hidden", panes.length === 0);
  if (panes.length === 0) return;
  const frames = panes.map(pane => pane.stage.frame).filter(Boolean);
  showTitle(panes);
  showVerdict(player, frames);
  showTransport(player, chart);
  if (frames.length > 0) showInspector(player, frames);
}

function showTitle(panes) {
  const [{session: {game, note}, seed, live}] = panes;
  // Two replays need not share their seed or parameters.
  const terms = [...new Set(panes.map(pane => pane.terms))].join(" versus ");
  keepChildren($("title"), [game, terms], () => [element("b", {}, game), " ", terms]);
  keep($("map-note"), "textContent", note);
  keep(document, "title", `${game}: ${panes.map(pane => pane.name).join(" versus ")}, ${live ? "live" : `seed ${seed}`} - Hamelin`);
}

function describeEnd({live, ended, cutShort, samples, session}) {
  if (live) return "";
  if (!ended) return "still playing…";
  const {clock, score, finished} = samples.at(-1);
  if (cutShort) return `no score: cut short at time ${clock}`;
  return `${finished ? "final" : "unfinished"}: ${quantity(score, session.scoring.name)}`;
}

/** Returns a sentence about the time on show, one about the end, and the side that is ahead. */
function judge({panes, live}, frames) {
  const [{session, ended, terms}, rival] = panes;
  if (live) return {now: ended ? "The run has ended. This is the last picture of it." : "The run is going on."};
  if (!rival) return {end: $("form").hidden ? "Open two replays at once to compare them." : 'Choose a second policy under "versus" to see which is better.'};
  if (terms !== rival.terms) return {now: "These games differ in their seed or parameters, so neither side wins."};
  const names = panes.map(pane => pane.name);
  const ends = panes.map(pane => pane.samples.at(-1));
  const decided = panes.every(pane => pane.ended && !pane.cutShort);
  const cut = panes.filter(pane => pane.cutShort).sort((a, b) => a.last - b.last)[0];
  const result = decided ? describeResult(session, names, ends) : "";
  if (decided && frames.length > 0 && frames.every((frame, i) => frame.clock === ends[i].clock)) {
    return {now: `Result: ${result}.`, end: "That is one seed; hamelin eval compares policies on many.", ...compare(session, ends, true), badge: "wins"};
  }
  const undecided = cut ? `${cut.name} was cut short at time ${cut.last}, so neither side wins.` : "The end is not known yet.";
  const end = decided ? `In the end, ${result}.` : undecided;
  const clock = Math.max(...frames.map(frame => frame.clock));
  if (frames.length === 0 || clock > cut?.last) return {end};
  return {now: `At time ${clock}, ${describeLead(session, names, frames)}.`, end, ...compare(session, frames, false), badge: "leads"};
}

function showVerdict(player, frames) {
  const {now = "", end = "", leader, badge} = judge(player, frames);
  keep($("lead"), "textContent", now);
  keep($("outcome"), "textContent", end);
  for (const [i, pane] of player.panes.entries()) {
    keep(pane.part("badge"), "textContent", i === leader ? badge : "");
    keep(pane.part("result"), "textContent", describeEnd(pane));
  }
  const better = isRace(player.panes[0].session) ? "Lower is better." : "Higher is better.";
  if (frames.length > 0) keep($("score-help"), "textContent", `${frames[0].scoreHelp} ${better}`);
}

function showTransport(player, chart) {
  const {panes, first, last, clock, live} = player;
  const [{session}] = panes;
  keep($("play"), "textContent", player.playing ? "Pause" : "Play");
  keep($("clock"), "textContent", live ? `time ${clock}` : `time ${clock} of ${last}`);
  for (const [property, value] of Object.entries({min: first, max: last, value: clock, disabled: live})) keep($("scrub"), property, value);
  keep($("back"), "disabled", live);
  keep($("speed"), "value", player.speed);

  const measures = measuresOf(session);
  const usual = isRace(session) ? Object.keys(measures).at(-1) : "score";
  keepChildren($("measure"), session.game, () => Object.entries(measures).map(([name, {unit}]) => new Option(unit, name, false, name === usual)));
  chart.paint(panes, measures[$("measure").value], first, Math.max(...panes.map(pane => pane.last)), clock);
}

function showInspector({panes: [{session}], picked, knows}, frames) {
  const [{legend, background}] = frames;
  keepChildren($("legend"), [legend, background], () => legend.map(key => legendItem(key, background)));
  const present = frames.flatMap(frame => frame.agents.flatMap((slots, role) => slots.map(slot => [role, slot])));
  const agents = [...present, ...picked ? [picked] : []].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const names = [...new Map(agents.map(([role, slot]) => [`${role},${slot}`, `${session.roles[role]} ${slot}`]))];
  keepChildren($("agent"), names, () => [option("", "none picked"), ...names.map(name => option(...name))]);
  keep($("agent"), "value", picked ?? "");
  keep($("agent-help"), "hidden", Boolean(picked));
  keep($("knows"), "disabled", !picked);
  keep($("knows"), "checked", knows);
}
