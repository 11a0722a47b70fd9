// The form's fields for a policy and for a parameter.

// No policy or map can have these values, since no file's name holds a NUL.
const [BY_ROLE, FROM_FILES] = ["\0role", "\0files"];

const row = (text, control, properties) => element("label", {className: "row", ...properties}, text, control);

const hasOption = (control, value) => [...control.options].some(offered => offered.value === value);

/** Selects a value, and offers it first if need be, so that the server can say what is wrong with it. */
function select(control, value) {
  if (!hasOption(control, value)) control.append(option(value));
  control.value = value;
}

/** Chooses a policy spec: one policy, or one for each role. */
class PolicyField {
  constructor(name, roles, policies, spec) {
    const choices = () => element("select", {}, ...policies.map(policy => option(policy)));
    this.whole = Object.assign(choices(), {name});
    if (roles.length > 1) this.whole.append(option(BY_ROLE, "by role…"));
    if (name === "versus") this.whole.prepend(option("", "nobody"));
    this.byRole = new Map(roles.map(role => [role, choices()]));
    this.roleRows = element("div", {}, ...[...this.byRole].map(([role, control]) => row(role, control, {className: "row role"})));
    this.whole.onchange = () => this.roleRows.hidden = this.whole.value !== BY_ROLE;
    this.nodes = [row(name, this.whole), this.roleRows];
    this.spec = spec;
  }

  /** Adds a policy to each of the field's lists, ahead of "by role…". */
  offer(policy) {
    for (const control of [this.whole, ...this.byRole.values()]) {
      if (!hasOption(control, policy)) control.add(option(policy), [...control.options].find(({value}) => value === BY_ROLE));
    }
  }

  get spec() {
    if (this.whole.value !== BY_ROLE) return this.whole.value;
    return [...this.byRole].map(([role, control]) => `${role}=${control.value}`).join(",");
  }

  set spec(spec) {
    const parts = spec.split(",").map(part => part.split(/=(.*)/s));
    const byRole = this.byRole.size > 1 && parts.every(([role, policy]) => policy && this.byRole.has(role));
    const assigned = new Map(byRole ? parts : []);
    for (const [role, control] of this.byRole) select(control, assigned.get(role) ?? "greedy");
    select(this.whole, byRole ? BY_ROLE : spec);
    this.whole.onchange();
  }
}

/** Sets one parameter. Its value is empty while it has its default. */
class ParamField {
  constructor(param, value, broughtChoices = []) {
    const {name, kind, choices = kind === "bool" ? ["false", "true"] : null} = param;
    Object.assign(this, {param, byDefault: String(param.default ?? "auto")});
    if (choices) {
      const values = [...new Set([this.byDefault, ...choices, ...broughtChoices])];
      this.control = element("select", {name}, ...values.map(value => option(value)));
      select(this.control, value ?? this.byDefault);
    } else {
      this.control = element("input", {name, value: value ?? "", placeholder: this.byDefault, autocomplete: "off"});
    }
    this.node = row(name, this.control, {title: `${param.help} (${param.allowed})`});
  }

  get value() {
    const text = this.control.value.trim();
    return text === this.byDefault ? "" : text;
  }
}

/** Chooses a generator, or a map that the user brings. */
class MapField extends ParamField {
  constructor(param, value, store, group) {
    super(param, value, store.names(group));
    Object.assign(this, {store, group, chosen: this.control.value});
    this.control.append(option(FROM_FILES, param.files ? "open a folder…" : "open a file…"));
    this.control.onchange = attempt(event => this.changed(event));
  }

  /** Keeps the earlier choice until a map has been read. */
  async changed(event) {
    if (this.control.value !== FROM_FILES) {
      this.chosen = this.control.value;
      return;
    }
    event.stopPropagation();
    this.control.value = this.chosen;
    const map = await chooseMap(this.param.files);
    if (!map) return;
    select(this.control, await this.store.add(this.group, map.name, map.files));
    this.control.dispatchEvent(new Event("change", {bubbles: true}));
  }
}
