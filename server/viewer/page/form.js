// The form that says what to watch. Its fields come from the server's menu.

// No policy or map can have these values, since no file's name holds a NUL.
const [BY_ROLE, FROM_FILES] = ["\0role", "\0files"];
/** These change what a learner sees and earns, and nothing in a picture. */
const LEARNERS_PARAMS = ["view", "shaping"];

const row = (text, control, properties) => element("label", {className: "row", ...properties}, text, control);

/** Selects a value, and offers it first if need be, so that the server can say what is wrong with it. */
function select(control, value) {
  if (![...control.options].some(offered => offered.value === value)) control.append(option(value));
  control.value = value;
}

/** Chooses a policy spec: one policy, or one for each role. */
// mapFiles pairs each of a chosen folder's files that matches a pattern with its path in the map.
// A folder that has the name of a pattern's folder keeps that name in the paths.
function mapFiles(chosen, patterns) {
  const folder = `${chosen[0].webkitRelativePath.split("/")[0]}/`;
  const skipped = patterns.some(pattern => pattern.startsWith(folder.toLowerCase())) ? 0 : folder.length;
  const wanted = new RegExp(`^(${patterns.join("|").replaceAll(".", "\\.").replaceAll("*", "[^./][^/]*")})$`, "i");
  return chosen.map(file => [file.webkitRelativePath.slice(skipped), file]).filter(([path]) => wanted.test(path));
}

class PolicyField {
  constructor(name, game, policies, optional) {
    const choices = (...extra) => element("select", {}, ...policies.map(policy => option(policy)), ...extra);
    this.whole = choices(...game.roles.length > 1 ? [option(BY_ROLE, "by role…")] : []);
    this.whole.name = name;
    if (optional) this.whole.prepend(option("", "nobody"));
    this.byRole = new Map(game.roles.map(role => [role, Object.assign(choices(), {value: "greedy"})]));
    this.roleRows = element("div", {}, ...[...this.byRole].map(([role, control]) => row(role, control, {className: "row role"})));
    this.whole.onchange = () => this.roleRows.hidden = this.whole.value !== BY_ROLE;
    $(name).replaceChildren(row(name, this.whole), this.roleRows);
  }

  get spec() {
    if (this.whole.value !== BY_ROLE) return this.whole.value;
    return [...this.byRole].map(([role, control]) => `${role}=${control.value}`).join(",");
  }

  set spec(spec) {
    const parts = spec.split(",").map(part => part.split(/=(.*)/s));
    const byRole = this.byRole.size > 1 && parts.every(([role, policy]) => policy && this.byRole.has(role));
    if (byRole) parts.forEach(([role, policy]) => select(this.byRole.get(role), policy));
    select(this.whole, byRole ? BY_ROLE : spec);
    this.whole.onchange();
  }
}

/** Sets one parameter. It is empty while it has its default. */
class ParamField {
  constructor(param, value) {
    const {name, kind, choices = kind === "bool" ? ["false", "true"] : null} = param;
    Object.assign(this, {param, byDefault: String(param.default ?? "auto"), uploads: new Map()});
    if (choices) {
      const values = [...new Set([this.byDefault, ...choices])];
      this.control = element("select", {name}, ...values.map(value => option(value)));
      select(this.control, value ?? this.byDefault);
    } else {
      this.control = element("input", {name, value: value ?? "", placeholder: this.byDefault, autocomplete: "off"});
    }
    if (kind === "map") {
      this.control.append(option(FROM_FILES, param.files ? "open a folder…" : "open a file…"));
      this.control.onchange = () => this.control.value === FROM_FILES && this.upload().catch(report);
    }
    this.node = row(name, this.control, {title: `${param.help} (${param.allowed})`});
  }

  get value() {
    const text = this.control.value.trim();
    return text === this.byDefault ? "" : text;
  }

  async upload() {
    this.control.value = this.byDefault;
    const wanted = this.param.files;
    const chosen = await chooseFiles({webkitdirectory: Boolean(wanted)});
    if (chosen.length === 0) return;
    const name = wanted ? `${chosen[0].webkitRelativePath.split("/")[0]}/` : `./${chosen[0].name}`;
    const files = wanted ? mapFiles(chosen, wanted) : [[chosen[0].name, chosen[0]]];
    const usual = wanted?.filter(pattern => !pattern.includes("/"));
    if (files.length === 0) throw new Error(`The folder ${name} is no map; a map's folder holds ${usual.join(", ")}.`);
    const contents = await Promise.all(files.map(async ([path, file]) => [path, await base64(file)]));
    this.uploads.set(name, {name, files: Object.fromEntries(contents)});
    select(this.control, name);
  }
}

class Form {
  constructor(menu, values) {
    Object.assign(this, {menu, uploads: new Map()});
    $("game").replaceChildren(...menu.games.map(game => option(game.name)));
    if (menu.games.some(game => game.name === values.get("game"))) $("game").value = values.get("game");
    $("game").onchange = () => this.fill(new URLSearchParams());
    $("seed").value = values.get("seed") ?? "";
    this.fill(values);
  }

  fill(values) {
    this.game = this.menu.games.find(game => game.name === $("game").value);
    $("game-help").textContent = this.game.help;
    const params = this.game.params.filter(param => !LEARNERS_PARAMS.includes(param.name) || values.has(param.name));
    this.params = params.map(param => new ParamField(param, values.get(param.name)));
    $("params").replaceChildren(...this.params.map(field => field.node));
    this.offerPolicies(values.get("policy") ?? "greedy", values.get("versus") ?? "");
  }

  /** Refuses a link with a mistyped name, which would show another game than it asks for. */
  check(values) {
    const demand = (what, name, allowed) => {
      if (!allowed.includes(name)) throw new Error(`The link has the unknown ${what} "${name}"; allowed: ${allowed.join(", ")}.`);
    };
    demand("game", values.get("game") ?? this.game.name, this.menu.games.map(game => game.name));
    const names = ["game", "policy", "versus", "seed", "token", ...this.game.params.map(param => param.name)];
    for (const name of values.keys()) demand("name", name, names);
  }

  offerPolicies(...specs) {
    const policies = [...new Set([...this.game.policies, ...this.menu.checkpoints ?? [], ...this.uploads.keys()])];
    this.policies = ["policy", "versus"].map((name, i) => Object.assign(new PolicyField(name, this.game, policies, i > 0), {spec: specs[i]}));
  }

  /** Offers a checkpoint and selects it. Every run's has the same name, so each gets a number. */
  async addCheckpoint(file) {
    const name = `${file.name.replaceAll(/[,=]/g, "_")} (${this.uploads.size + 1})`;
    this.uploads.set(name, await base64(file));
    this.offerPolicies(name, this.policies[1].spec);
  }

  /** One request for each pane. */
  requests() {
    const given = this.params.filter(field => field.value);
    const params = Object.fromEntries(given.map(field => [field.param.name, field.value]));
    const maps = Object.fromEntries(given.filter(field => field.uploads.has(field.value)).map(field => [field.param.name, field.uploads.get(field.value)]));
    const specs = this.policies.map(field => field.spec).filter(Boolean);
    const checkpoints = Object.fromEntries([...this.uploads].filter(([name]) => specs.some(spec => spec.includes(name))));
    return specs.map((policy, i) => ({game: this.game.name, seed: $("seed").value, params, maps, policy, rival: specs[1 - i], checkpoints}));
  }

  /** The query of a link that fills the form in like this. */
  query() {
    const [policy, versus] = this.policies.map(field => field.spec);
    const values = {game: this.game.name, policy, versus, seed: $("seed").value, token: linked.get("token")};
    const params = this.params.map(field => [field.param.name, field.value]);
    return new URLSearchParams([...Object.entries(values), ...params].filter(([, value]) => value));
  }
}
