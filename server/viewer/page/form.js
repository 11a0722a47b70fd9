/** These concern only a client that learns, so the form has them only if a link does. */
const CLIENT_PARAMS = ["shaping", "slots", "roster"];
const POLICY_FIELDS = {policy: "greedy", versus: ""};
const SPLIT = {name: "split", kind: "choice", choices: ["train", "test"], allowed: "train or test", help: "by default test for a seed that eval reported, and else train"};

/** Lists a game and then its tasks, each as a game with other defaults. A value that varies has none. */
function withTasks(game) {
  return [game, ...game.tasks.map(task => {
    const frozen = ({name, default: usual}) => {
      if (!(name in task.params)) return usual;
      return task.params[name] === task.test_params[name] ? task.params[name] : null;
    };
    const params = [SPLIT, ...game.params.map(param => ({...param, default: frozen(param)}))];
    return {...game, name: task.id, help: `A task that tests ${task.tests}.`, params};
  })];
}

/**
 * The form that says which game to play. Its fields come from the server's menu, and its
 * values are those of a link. It remembers each game's values for as long as the tab lives.
 */
class Form {
  constructor(games, store) {
    Object.assign(this, {games, store});
    $("game").replaceChildren(...games.map(game => option(game.name)));
    $("game").onchange = () => this.changeGame($("game").value);
    $("form").addEventListener("change", () => this.changed());
    this.fill(this.recall(sessionStorage.getItem("game")));
  }

  find(name) {
    return this.games.find(game => game.name === name);
  }

  recall(game) {
    return new URLSearchParams(sessionStorage.getItem(`values of ${game}`) ?? {game});
  }

  offered(game) {
    return [...new Set([...game.policies, ...this.store.names(checkpointsOf(game.name))])];
  }

  fill(values) {
    const game = this.game = this.find(values.get("game")) ?? this.games[0];
    $("game").value = game.name;
    $("game-help").textContent = game.help;
    $("seed").value = values.get("seed") ?? "";
    this.policies = Object.entries(POLICY_FIELDS).map(([name, usual]) => new PolicyField(name, game.roles, this.offered(game), values.get(name) || usual));
    $("policies").replaceChildren(...this.policies.flatMap(field => field.nodes));
    // Each view's own parameters come after the field that chooses the view.
    const params = game.params.toSorted((a, b) => (a.name in game.viewOf) - (b.name in game.viewOf));
    this.params = params.map(param => param.kind === "map"
      ? new MapField(param, values.get(param.name), this.store, mapsOf(game.name))
      : new ParamField(param, values.get(param.name)));
    $("params").replaceChildren(...this.params.map(field => field.node));
    this.changed();
  }

  /** Remembers the values, and hides the empty fields that could have no effect. */
  changed() {
    const values = this.values();
    sessionStorage.setItem("game", this.game.name);
    sessionStorage.setItem(`values of ${this.game.name}`, values);
    const views = (values.get("view") ?? this.game.params.find(param => param.name === "view").default ?? "").split(/[,=]/);
    for (const {param: {name}, node, value} of this.params) {
      const view = this.game.viewOf[name];
      node.hidden = !value && (CLIENT_PARAMS.includes(name) || Boolean(view) && !views.includes(view));
    }
  }

  /** The seed and the policies go along to the next game, unless it had policies that only it can have. */
  changeGame(name) {
    const [now, next] = [this.values(), this.recall(name)];
    const inBoth = spec => !spec || [this.game, this.find(name)].every(game => this.offered(game).includes(spec));
    next.set("seed", $("seed").value);
    for (const field of Object.keys(POLICY_FIELDS)) {
      if (inBoth(now.get(field)) && inBoth(next.get(field))) next.set(field, now.get(field) ?? "");
    }
    this.fill(next);
  }

  /** Offers a checkpoint in its own game, and selects it: as the rival, if the policy is another of the user's. */
  async addCheckpoint(file) {
    const content = await base64(file);
    const {game, roles, run} = await ask("POST", "checkpoints", content).catch(error => {
      throw new Error(`${file.name}: ${error.message}`);
    });
    const wanted = (run ? `${run}/${file.name}` : file.name).replaceAll(/[,=]/g, "_");
    const name = await this.store.add(checkpointsOf(game), wanted, content, this.find(game).policies);
    if (game !== gameOf(this.game.name)) this.changeGame(game);
    // The fields change in place, since the user may be typing in one by now.
    for (const field of this.policies) field.offer(name);
    const [policy, versus] = this.policies;
    const others = this.store.names(checkpointsOf(game)).filter(other => other !== name);
    const field = others.some(other => usesCheckpoint(policy.spec, other)) ? versus : policy;
    field.spec = roles.length < this.game.roles.length ? roles.map(role => `${role}=${name}`).join(",") : name;
    this.changed();
  }

  /** Refuses a link with a mistyped name, which would show another game than it asks for. */
  check(values) {
    const demand = (what, name, allowed) => {
      if (!allowed.includes(name)) throw new Error(`The link has the unknown ${what} "${name}"; allowed: ${allowed.join(", ")}.`);
    };
    demand("game", values.get("game") ?? this.game.name, this.games.map(game => game.name));
    const known = ["game", "seed", ...Object.keys(POLICY_FIELDS), ...this.game.params.map(param => param.name)];
    for (const name of values.keys()) demand("name", name, known);
  }

  values() {
    const [policy, versus] = this.policies.map(field => field.spec);
    const own = Object.entries({game: this.game.name, policy, versus, seed: $("seed").value.trim()});
    const params = this.params.map(field => [field.param.name, field.value]);
    return new URLSearchParams([...own, ...params].filter(([, value]) => value));
  }
}

/** Whether a policy spec names a checkpoint, for all roles or for one. */
const usesCheckpoint = (spec, checkpoint) => spec.replaceAll(":likeliest", "").split(/[,=]/).includes(checkpoint);
