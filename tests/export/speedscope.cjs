// speedscope.cjs RELEASE_FOLDER FILE: prints the call trees that speedscope's importer finds in
// FILE, a line for each node: its profile, path and self time, with tabs between them.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const [folder, file] = process.argv.slice(2);
const quiet = { log() {}, warn: console.error, error: console.error };
const page = vm.createContext({ console: quiet, TextDecoder });
const load = (prefix) => {
  const name = fs.readdirSync(folder).find((each) => each.startsWith(prefix) && each.endsWith(".js"));
  vm.runInContext(fs.readFileSync(path.join(folder, name), "utf8"), page);
};

// The package has only the web page's bundles. The main one defines its modules, and then fails to
// draw.
try {
  load("speedscope.");
} catch {}
load("import.");
const importer = Object.keys(page.parcelRequire.modules).find((id) =>
  String(page.parcelRequire.modules[id][0]).includes("exports.importProfileGroupFromText="),
);

function print(profile, node, names) {
  for (const child of node.children) {
    const stack = [...names, child.frame.name];
    const scale = profile.getWeightUnit() === "microseconds" ? 1000 : 1;
    console.log([profile.getName(), ...stack, Math.round(child.getSelfWeight() * scale)].join("\t"));
    print(profile, child, stack);
  }
}

page
  .parcelRequire(importer)
  .importProfileGroupFromText(path.basename(file), fs.readFileSync(file, "utf8"))
  .then(({ profiles }) => profiles.forEach((each) => print(each, each.getGroupedCalltreeRoot(), [])));
