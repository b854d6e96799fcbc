import { defineConfig } from "@playwright/test";
import tests from "../playwright.config";

export default defineConfig({
  outputDir: "../../build/viewer-test/results",
  timeout: 120_000,
  use: { ...tests.use, viewport: { width: 1920, height: 1080 } },
});
