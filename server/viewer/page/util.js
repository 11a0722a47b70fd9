// Small helpers for the document and for the server's API.

const $ = id => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const short = number => String(Number(number.toFixed(Math.abs(number) < 1 ? 3 : 2)));
const themeColor = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** Makes an element. Strings among the children stay text. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const option = (value, text = value) => element("option", {value}, text);

/** Gives a canvas one pixel for each of the screen's, and reports whether that changed it. */
function fitCanvas(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(side => Math.max(Math.round(side * devicePixelRatio), 1));
  if (canvas.width === width && canvas.height === height) return false;
  Object.assign(canvas, {width, height});
  return true;
}

/** Shows an error, or with none hides the last. */
function report(error) {
  $("error").textContent = error?.message ?? "";
  $("error").hidden = !error;
}

const linked = new URLSearchParams(location.search);

async function request(method, path, body) {
  // A plus typed in the link is read as a space, which a header would lose at its ends.
  const headers = linked.has("token") ? {Authorization: `Bearer ${linked.get("token").replaceAll(" ", "+")}`} : {};
  const response = await fetch(`api/${path}`, {method, headers, body: JSON.stringify(body)}).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const ask = async (...what) => (await request(...what)).json();

/** Lets the user choose files. It gives none if they cancel. */
function chooseFiles(properties = {}) {
  return new Promise(resolve => {
    const input = element("input", {type: "file", ...properties});
    input.onchange = input.oncancel = () => resolve([...input.files]);
    input.click();
  });
}

const MAX_UPLOAD_MB = 48;

function base64(file) {
  return new Promise((resolve, reject) => {
    if (file.size > MAX_UPLOAD_MB << 20) throw new Error(`${file.name} passes the viewer's limit of ${MAX_UPLOAD_MB} MB.`);
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
