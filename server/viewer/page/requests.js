// Turns an address's values into a request to the server for each pane.

const isLive = values => values.has("batch");
const isReplay = values => values.has("replay");

function requestsFor(values, games, store) {
  if (isLive(values)) return [{batch: values.get("batch"), env: values.get("env")}];
  if (isReplay(values)) return Promise.all(values.getAll("replay").slice(0, 2).map(name => replayRequest(name, store)));
  return gameRequests(values, games.find(game => game.name === values.get("game")), store);
}

async function replayRequest(name, store) {
  const replay = await store.get(REPLAYS, name);
  if (replay === undefined) throw new Error(`The replay ${name} is not kept in this browser; open its file again.`);
  return {replay, name};
}

async function gameRequests(values, game, store) {
  const [params, maps, checkpoints] = [{}, {}, {}];
  for (const {name, kind, choices} of game.params.filter(param => values.has(param.name))) {
    const value = params[name] = values.get(name);
    if (kind !== "map" || choices?.includes(value)) continue;
    const files = await store.get(mapsOf(game.name), value);
    if (!files) throw new Refusal(`The map ${value} is no generator, and is not kept in this browser; open it under "${name}".`, {field: name});
    maps[name] = {name: value, files};
  }
  const {split, ...overrides} = params;
  const specs = [values.get("policy"), values.get("versus")].filter(Boolean);
  for (const name of store.names(checkpointsOf(game.name))) {
    if (specs.some(spec => usesCheckpoint(spec, name))) checkpoints[name] = await store.get(checkpointsOf(game.name), name);
  }
  return specs.map((policy, i) => ({game: game.name, split, seed: values.get("seed"), params: overrides, maps, checkpoints, policy, rival: specs[1 - i]}));
}
