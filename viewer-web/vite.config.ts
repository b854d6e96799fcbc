import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

const enginePath = process.env.HOOKLINE_ENGINE ?? "../build/viewer-web/engine/engine.wasm";

/** Puts the script and the styles into the page, under a policy that allows nothing else. */
function oneFile(): Plugin {
  return {
    name: "one-file",
    enforce: "post",
    generateBundle(_options, bundle) {
      const take = (suffix: string): string => {
        const [name, file] = Object.entries(bundle).find(([each]) => each.endsWith(suffix)) ?? [];
        if (!name || !file) throw new Error(`the bundle has no ${suffix} file`);
        Reflect.deleteProperty(bundle, name);
        return file.type === "chunk" ? file.code : String(file.source);
      };
      const script = take(".js").replace(/<(\/script|!--)/gi, "\\x3c$1");
      const policy = [
        "default-src 'none'",
        `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'`,
        "style-src 'unsafe-inline'",
        "worker-src blob:",
        "connect-src 'self'",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
      ].join("; ");
      const engine = readFileSync(enginePath).toString("base64");
      const source = take(".html")
        .replace(/\s*<(script [^>]*><\/script|link rel="stylesheet"[^>]*)>/g, "")
        .replace("<title>", `<meta http-equiv="Content-Security-Policy" content="${policy}" />\n$&`)
        .replace("</head>", () => `<style>${take(".css")}</style></head>`)
        .replace(
          "</body>",
          () =>
            `<script type="application/wasm" id="hookline-engine">${engine}</script>\n` +
            `<script type="module">${script}</script></body>`,
        );
      this.emitFile({ type: "asset", fileName: "index.html", source });
    },
  };
}

export default defineConfig({
  plugins: [oneFile()],
  build: { target: "es2022", emptyOutDir: true, modulePreload: false },
});
