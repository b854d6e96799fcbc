import { defineConfig } from "@playwright/test";
import { browserOptions } from "./tests/hookline";

export default defineConfig({
  testDir: "tests",
  outputDir: "../build/viewer-test/results",
  globalSetup: "./tests/record-captures.ts",
  reporter: "list",
  workers: 2,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: { viewport: { width: 1400, height: 900 }, launchOptions: browserOptions },
});
