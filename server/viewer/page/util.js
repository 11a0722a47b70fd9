// Small helpers for numbers and for the document.

const $ = id => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const short = number => String(Number(Math.abs(number) < 1 ? number.toPrecision(3) : number.toFixed(2)));
const themeColor = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const sleep = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));

/** Makes an element. Strings among the children stay text. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const option = (value, text = value) => element("option", {value}, text);

/** Sets a property only if it differs, for code that runs with every animation frame. */
function keep(node, property, value) {
  if (String(node[property]) !== String(value)) node[property] = value;
}

/** Replaces an element's children only when what they show has changed. */
function keepChildren(node, content, make) {
  const key = JSON.stringify(content);
  if (node.shown !== key) node.replaceChildren(...make());
  node.shown = key;
}

/** Gives a canvas one pixel for each of the screen's, and reports whether that changed it. */
function fitCanvas(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(side => Math.max(Math.round(side * devicePixelRatio), 1));
  if (canvas.width === width && canvas.height === height) return false;
  Object.assign(canvas, {width, height});
  return true;
}
