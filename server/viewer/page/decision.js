// Shows what a learned policy decided for the picked agent, and all that its view held.
// It knows a view only by its fields' names, kinds and columns.

const CHOICES_SHOWN = 5;
/** A grid with more cells than this is drawn, since its numbers would not be read. */
const MAX_GRID_NUMBERS = 25;

const chunks = (values, size) => Array.from({length: values.length / size}, (_, i) => values.slice(i * size, (i + 1) * size));
const sizeOf = field => (field.shape ?? []).reduce((size, side) => size * side, 1);

function table(headings, rows) {
  const line = (tag, cells) => element("tr", {}, ...cells.map(cell => element(tag, {}, cell)));
  return element("table", {}, ...headings ? [line("th", headings)] : [], ...rows.map(cells => line("td", cells)));
}

/** Names a choice by its row of a table or its cell of a grid, or by how long it holds the action, or else by its number. */
function choiceName({choices, candidates, per_candidate: perRow, holds}, choice, fields) {
  if (holds) return quantity(holds[choice], "ticks");
  const {kind, shape = [0]} = fields.find(field => field.name === candidates) ?? {};
  const rows = kind === "grid" ? shape[1] * shape[2] : shape[0];
  const index = choice - (choices - rows * perRow);
  if (rows === 0 || index < 0) return `choice ${choice}`;
  const way = perRow > 1 ? `, option ${index % perRow}` : "";
  const row = Math.floor(index / perRow);
  if (kind === "grid") return `row ${Math.floor(row / shape[2])}, column ${row % shape[2]}${way}`;
  return `${candidates} row ${row}${way}`;
}

/** Treats a real part as a choice among equal ranges. */
function ranges({low, high}, count, value) {
  const width = (high - low) / count;
  const edge = range => Number((low + range * width).toFixed(6));
  return {taken: Math.min(Math.floor((value - low) / width), count - 1), nameOf: range => `${edge(range)} to ${edge(range + 1)}`};
}

/** The likeliest choices of one part of the action, and the one that was taken. */
function chancesTable({parts, probabilities, action, fields}, part) {
  const {taken, nameOf} = parts[part].choices === 0
    ? ranges(parts[part], probabilities[part].length, action[part])
    : {taken: action[part], nameOf: choice => choiceName(parts[part], choice, fields)};
  const ranked = probabilities[part].map((chance, choice) => ({chance, choice})).sort((a, b) => b.chance - a.chance);
  const isShown = ({chance, choice}, rank) => choice === taken || rank < CHOICES_SHOWN && chance >= 0.0005;
  const line = (name, chance) => [name, element("meter", {value: chance}), `${(100 * chance).toFixed(1)}%`];
  const rows = ranked.filter(isShown).map(({chance, choice}) => {
    const name = nameOf(choice);
    return line(choice === taken ? element("b", {}, `${name} (taken)`) : name, chance);
  });
  const rest = ranked.filter((entry, rank) => !isShown(entry, rank)).reduce((sum, {chance}) => sum + chance, 0);
  if (rest >= 0.0005) rows.push(line("all others", rest));
  return Object.assign(table([parts[part].name, "", ""], rows), {className: "chances"});
}

/** The rows of a table that are not empty. An edge's first two values become the rows that it joins. */
function entitiesTable(field, values, fields) {
  const width = field.shape.at(-1);
  const joined = fields.find(other => other.name === field.of)?.shape[0];
  const text = (value, column) => joined && column < 2 ? `row ${Math.round(value * joined) - 1}` : short(value);
  const rows = chunks(values, width).flatMap((cells, row) => cells.some(Boolean) ? [[row, ...cells.map(text)]] : []);
  return rows.length > 0 ? table(["#", ...field.columns ?? Array(width).keys()], rows) : "All rows are empty.";
}

function gridChannel({shape: [, height, width]}, name, values) {
  const [low, high] = values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
  if (low === high) return element("p", {}, `${name}: all ${short(low)}`);
  if (values.length <= MAX_GRID_NUMBERS) return element("figure", {}, name, table(null, chunks(values.map(short), width)));
  const image = new ImageData(width, height);
  values.forEach((value, i) => image.data.set([...Array(3).fill(255 * (value - low) / (high - low)), 255], 4 * i));
  const canvas = element("canvas", {width, height});
  canvas.getContext("2d").putImageData(image, 0, 0);
  return element("figure", {}, `${name}: ${short(low)} (black) to ${short(high)} (white)`, canvas);
}

function tableContents(field, values, fields) {
  if (field.kind !== "grid") return [entitiesTable(field, values, fields)];
  const channels = chunks(values, values.length / field.shape[0]);
  return channels.map((cells, i) => gridChannel(field, field.columns?.[i] ?? `channel ${i}`, cells));
}

function vectorRows({name, columns}, values) {
  return columns ? values.map((value, i) => [`${name}.${columns[i]}`, short(value)]) : [[name, values.map(short).join("  ")]];
}

/** Splits an observation into one section for all its plain numbers, and one for each table or grid. */
function sectionsOf({fields, observation}) {
  let offset = 0;
  const filled = fields.map(field => [field, observation.slice(offset, offset += sizeOf(field))]);
  const isVector = ([field]) => !(field.shape?.length > 1);
  const vectors = filled.filter(isVector);
  const numbers = {name: "numbers", size: "", contents: () => [table(null, vectors.flatMap(vector => vectorRows(...vector)))]};
  const tables = filled.filter(entry => !isVector(entry)).map(([field, values]) =>
    ({name: field.name, size: field.shape.join(" × "), contents: () => tableContents(field, values, fields)}));
  return vectors.length > 0 ? [numbers, ...tables] : tables;
}

/** A panel whose sections stay open, and keep the focus, from one decision to the next. */
class DecisionPanel {
  constructor(node) {
    this.node = node;
    [this.summary, this.chances, this.viewName, this.sections] = node.children;
    // The event does not bubble, so it is caught on its way down.
    this.sections.addEventListener("toggle", () => this.fillSections(), true);
  }

  show(decision) {
    this.decision = decision;
    this.node.hidden = !decision;
    if (!decision) return;
    const {clock, value, view, parts, fields} = decision;
    const expects = value === null ? "Its value was not trained." : `Value ${short(value)}: the scaled reward that it expects from here on.`;
    this.summary.textContent = `The network's decision at time ${clock}. ${expects}`;
    this.chances.replaceChildren(...parts.map((_, part) => chancesTable(decision, part)));
    this.viewName.textContent = `What its ${view} view holds`;
    keepChildren(this.sections, fields, () => sectionsOf(decision).map(({name, size}) =>
      element("details", {}, element("summary", {}, name, " ", element("small", {}, size)), element("div", {tabIndex: 0}))));
    this.fillSections();
  }

  fillSections() {
    if (!this.decision) return;
    for (const [i, {contents}] of sectionsOf(this.decision).entries()) {
      const section = this.sections.children[i];
      if (section.open) section.lastChild.replaceChildren(...contents());
    }
  }
}
