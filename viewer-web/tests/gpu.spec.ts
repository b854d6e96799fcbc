import { expect } from "@playwright/test";
import { executable, hookline, inRepository, run, scratch } from "./hookline";
import { test } from "./viewer";

const TRACE = scratch("scene.hlt");

test.beforeAll(() => {
  const driver = run("sh", "-c", "ls /usr/share/vulkan/icd.d/lvp_icd*.json").replaceAll("\n", ":");
  const record = [executable, "record", "--sample-rate", "off", "--gpu-frame", "3", "-o", TRACE];
  const scene = [inRepository("build/tests/vulkan/programs/scene"), "6"];
  const xvfb = ["-a", "-s", "-noreset -screen 0 640x480x24"];
  run("xvfb-run", ...xvfb, "env", `VK_ICD_FILENAMES=${driver}`, ...record, "--", ...scene);
});

test("an exported frame has its queue's track, its draws, their state and its calls", async ({
  viewer,
  page,
}) => {
  hookline("export", TRACE, "--to", "html", "--frame-id", "3", "-o", scratch("scene.html"));
  await page.goto(`file://${scratch("scene.html")}#tab=gpu`);
  await viewer.settle();
  await expect(viewer.track("GPU graphics")).toBeAttached();
  await expect(viewer.track("Queued for GPU graphics")).toBeAttached();

  await viewer.panel.getByRole("columnheader", { name: "Vertices in" }).click();
  const [forest] = await viewer.rows();
  expect(forest).toEqual(expect.arrayContaining(["10,800", "36", "scene > forest", "clipped"]));
  await viewer.panel.getByRole("cell", { name: "scene > forest" }).click();
  const picked = page.getByLabel("Parameters");
  await expect(picked).toContainText('"vertexCount": 10800');
  await expect(picked).toContainText("VERTEX main in grid.vert");

  await viewer.panel.getByRole("button", { name: "Calls" }).click();
  await viewer.panel.getByRole("searchbox").fill("dispatch");
  await expect
    .poll(async () => (await viewer.rows()).map(([name]) => name))
    .toEqual(["vkBeginCommandBuffer", "vkCmdBeginDebugUtilsLabelEXT particles", "vkCmdDispatch"]);

  await viewer.panel.getByRole("button", { name: "Frames" }).click();
  await viewer.panel.getByRole("row", { name: /^3 .* (cpu|gpu|present) / }).click();
  await expect(viewer.details).toContainText(/Frame 3.*Bound(cpu|gpu|present)/);
  await viewer.openTab("Why slow");
  await expect(viewer.panel).toContainText("on the GPU");
});
