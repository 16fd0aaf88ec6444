// Logs of several clusters.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { control, drop, sample, show } from "./browser.js";
import { pageTest, scratchFile } from "./harness.js";

function fleet() {
  const copies = ["disk-full", "missing-acl", "healthy"].map((name) =>
    scratchFile(`fleet/${name}/logs.tar.zst`, readFileSync(sample(name, "logs.tar.zst"))),
  );
  return dirname(dirname(copies[0]));
}

pageTest("the worst cluster comes first, and the chosen one stays through all tabs", async (page) => {
  await drop(page, fleet());
  const rows = page.getByRole("region", { name: "Clusters" }).getByRole("link");
  assert.deepEqual(await rows.locator("strong").allInnerTexts(), ["disk-full", "missing-acl", "healthy"]);
  assert.match(await page.locator(".cause .quote").innerText(), /disk-full\/logs/);

  await rows.nth(1).click();
  await page.locator(".cause .quote", { hasText: "missing-acl/logs" }).waitFor();
  await page.goBack();
  await page.locator(".cause .quote", { hasText: "disk-full/logs" }).waitFor();

  await control(page, "Cluster").selectOption("healthy");
  await show(page, "Files");
  assert.equal(await control(page, "Cluster").inputValue(), "healthy");
  await show(page, "Logs");
  await page
    .getByRole("status")
    .filter({ hasText: /\d records/ })
    .waitFor();
  assert.equal(await control(page, "Cluster").inputValue(), "healthy");
  const shown = await page.getByRole("region", { name: "Records" }).getByRole("status").innerText();
  await control(page, "Cluster").selectOption("disk-full");
  await page
    .getByRole("status")
    .filter({ hasText: /\d records/, hasNotText: shown })
    .waitFor();
});
