// The user's own files: choosing them, reading them, and keeping them in the browser.

const MAX_UPLOAD_MB = 48;

/** Lets the user choose files. It gives none if they cancel. */
function chooseFiles(properties = {}) {
  return new Promise(resolve => {
    const input = element("input", {type: "file", ...properties});
    input.onchange = input.oncancel = () => resolve([...input.files]);
    input.click();
  });
}

function base64(file) {
  return new Promise((resolve, reject) => {
    if (file.size > MAX_UPLOAD_MB << 20) throw new Error(`${file.name} passes the viewer's limit of ${MAX_UPLOAD_MB} MB.`);
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Lets the user choose a map: a folder if its files have patterns, and else one file. It gives null if they cancel. */
async function chooseMap(patterns) {
  const chosen = await chooseFiles({webkitdirectory: Boolean(patterns)});
  if (chosen.length === 0) return null;
  if (!patterns) return {name: `./${chosen[0].name}`, files: {[chosen[0].name]: await base64(chosen[0])}};

  const name = `${chosen[0].webkitRelativePath.split("/")[0]}/`;
  // A folder that has the name of a pattern's folder keeps that name in the paths.
  const skipped = patterns.some(pattern => pattern.startsWith(name.toLowerCase())) ? 0 : name.length;
  const wanted = new RegExp(`^(${patterns.join("|").replaceAll(".", "\\.").replaceAll("*", "[^./][^/]*")})$`, "i");
  const files = {};
  for (const file of chosen.toSorted((a, b) => a.webkitRelativePath.localeCompare(b.webkitRelativePath))) {
    const path = file.webkitRelativePath.slice(skipped);
    if (wanted.test(path)) files[path] = await base64(file);
  }
  if (Object.keys(files).length > 0) return {name, files};
  throw new Error(`The folder ${name} is no map; a map's folder holds ${patterns.filter(pattern => !pattern.includes("/")).join(", ")}.`);
}

const REPLAYS = "replays";
/** A task shares the files of its game. */
const gameOf = name => name.split("/")[0];
const mapsOf = name => `maps of ${gameOf(name)}`;
const checkpointsOf = name => `checkpoints of ${gameOf(name)}`;

/** Keeps files by group and name, so that an address can name them after a reload. */
class FileStore {
  static async open() {
    const opening = indexedDB.open("hamelin", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    const store = new FileStore();
    store.database = await new Promise((resolve, reject) => {
      opening.onsuccess = () => resolve(opening.result);
      opening.onerror = () => reject(opening.error);
    });
    await store.list();
    return store;
  }

  transact(mode, act) {
    return new Promise((resolve, reject) => {
      const transaction = this.database.transaction("files", mode);
      const request = act(transaction.objectStore("files"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  }

  async list() {
    this.keys = await this.transact("readonly", files => files.getAllKeys());
  }

  names(group) {
    return this.keys.filter(key => key[0] === group).map(key => key[1]);
  }

  get(group, name) {
    return this.transact("readonly", files => files.get([group, name]));
  }

  /** Keeps a file and returns its name, which gets a number if it is reserved or another file has it. */
  async add(group, wanted, content, reserved = []) {
    for (let number = 1; ; number++) {
      const name = number === 1 ? wanted : `${wanted} (${number})`;
      const other = await this.get(group, name) ?? content;
      if (reserved.includes(name) || JSON.stringify(other) !== JSON.stringify(content)) continue;
      await this.transact("readwrite", files => files.put(content, [group, name]));
      await this.list();
      return name;
    }
  }

  async clear() {
    await this.transact("readwrite", files => files.clear());
    await this.list();
  }
}
