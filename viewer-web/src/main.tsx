import { render } from "preact";
import { App } from "./App";
import { listenToKeys } from "./keys";
import { followLive } from "./model/live";
import { fileSource, followAddress, givenSource, open, urlSource } from "./model/opening";
import { config, otherSource, tab } from "./model/state";
import "./styles/base.css";
import "./styles/panels.css";
import "./styles/gpu.css";
import "./styles/timeline.css";

if (config.live) {
  tab.value = "functions";
  void followLive();
} else {
  const source = givenSource();
  if (config.other) otherSource.value = urlSource(config.other.title, config.other.url);
  const address = config.address ?? (config.other ? "tab=compare" : "");
  if (source) void open(source, location.hash.slice(1) || address);
  followAddress();
}

window.addEventListener("dragover", (event) => event.preventDefault());
window.addEventListener("drop", (event) => {
  event.preventDefault();
  const [file, other] = event.dataTransfer?.files ?? [];
  if (other) otherSource.value = fileSource(other);
  if (file && !config.live) void open(fileSource(file), other ? "tab=compare" : "");
});
listenToKeys();
render(<App />, document.getElementById("app") as HTMLElement);
