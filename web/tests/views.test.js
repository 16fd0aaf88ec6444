// The views of an analysis, and the library.

import assert from "node:assert/strict";
import { dirname } from "node:path";
import { button, control, download, drop, report, sample, show, working } from "./browser.js";
import { writeBusyCluster } from "./busy-cluster.js";
import { assertSameDiagnosis, commandLine, commandLineReport, pageTest, scratchFile } from "./harness.js";

const PAUSE = sample("gc-pause-mixed-zones", "logs.tar.zst");
const SLOW = sample("slow-consumer", "logs.tar.zst");
const TABS = ["Incidents", "Timeline", "Logs", "GC", "Partitions", "Groups", "Settings", "Unexplained", "Files"];

const column = (page, number) => page.locator(`tbody td:nth-child(${number})`).allInnerTexts();

pageTest("the timeline zooms, pans, explains a mark and opens its line", async (page) => {
  await drop(page, PAUSE);
  await show(page, "Timeline");
  const [inView, plot] = [page.getByLabel("Time in view"), page.locator(".plot").first()];
  const mark = plot.locator(".mark.error").first();
  const centre = async () => {
    const { x, y, width, height } = await mark.boundingBox();
    return [x + width / 2, y + height / 2];
  };
  const [whole, [x, y]] = [await inView.innerText(), await centre()];
  assert((await plot.locator(".arrow").count()) > 0);

  await page.mouse.move(x, y);
  assert.match(await page.getByRole("tooltip").innerText(), /error/);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await inView.filter({ hasNotText: whole }).waitFor();
  assert(Math.abs((await centre())[0] - x) < 2, "the time under the pointer stays there");

  await page.mouse.down();
  await page.mouse.move(x - 60, y, { steps: 3 });
  await page.mouse.up();
  assert(Math.abs((await centre())[0] - (x - 60)) < 2, "the picture follows the pointer");
  assert.equal(await page.getByRole("dialog").count(), 0);

  await page.keyboard.press("0");
  assert.equal(await inView.innerText(), whole);
  await page.mouse.click(x, y);
  await page.locator(".line[aria-current]").waitFor();
});

pageTest("GC, partitions, groups and settings show what the report holds", async (page) => {
  await drop(page, PAUSE, SLOW);
  const { clusters, findings, gc, history, settings } = await report(page);
  const paused = findings.find((finding) => finding.rule === "gc-long-pause").cluster;
  const slow = clusters.find((cluster) => cluster.name !== paused).name;
  const of = (cluster, items) => items.filter((item) => item.cluster === cluster);
  await control(page, "Cluster").selectOption(paused);
  await show(page, "GC");
  assert.equal(await page.locator("figcaption").count(), of(paused, gc).length);
  assert.match(await page.locator("figure").first().textContent(), /longest 18\.1 s.*session timeout/s);

  await show(page, "Partitions");
  await page.getByRole("searchbox").fill("orders-3");
  const changes = of(paused, history.partitions).filter((change) => change.partition === "orders-3");
  assert(changes.length > 1);
  assert.equal(
    await page.locator("table", { hasText: "In-sync replicas" }).locator("tbody tr").count(),
    changes.length,
  );

  await control(page, "Cluster").selectOption(slow);
  await show(page, "Groups");
  const group = await page.locator(".split h2").innerText();
  const generations = of(slow, history.groups).filter((generation) => generation.group === group);
  assert(generations.length > 1);
  assert.equal(await page.locator("table", { hasText: "Generation" }).locator("tbody tr").count(), generations.length);

  await show(page, "Settings");
  assert(of(slow, settings).length > 0);
  assert.equal(await page.locator(".rows > li").count(), of(slow, settings).length);
});

pageTest("large logs give the answer first, and then the timeline", async (page) => {
  const cluster = dirname(scratchFile("busy/notes.txt", ""));
  writeBusyCluster(cluster);
  await drop(page, cluster);
  await show(page, "Timeline");
  await page.getByText("Still working this out").waitFor();
  await page.getByText(/\d events in view/).waitFor();
  assert.equal(await page.locator(".plot").first().locator(".name", { hasText: "broker-" }).count(), 30);

  // Such a picture is stretched at once, and drawn when the keys rest.
  const [all, chart] = [await page.getByText(/events in view/).textContent(), page.locator(".figures")];
  const stretch = await chart.evaluate(async (chart) => {
    chart.dispatchEvent(new KeyboardEvent("keydown", { key: "+", bubbles: true }));
    await new Promise((resolve) => setTimeout(resolve));
    return chart.querySelector(".is-moving .window > div")?.style.transform;
  });
  assert.match(stretch, /scaleX\(2\)/);
  await page
    .getByText(/events in view/)
    .filter({ hasNotText: all })
    .waitFor();
  assert.equal(await page.locator(".is-moving").count(), 0);
});

pageTest("the zones can be changed, and a mistyped one is refused", async (page) => {
  await drop(page, PAUSE);
  await show(page, "Files");
  await page.getByLabel("Logs were written in").fill("collector=-05:00");
  await page.getByLabel("Show times in").fill("Asia/Seoul");
  await working(page, () => button(page, "Apply").click());
  assert((await column(page, 7)).some((zone) => zone.startsWith("-05:00")));
  assertSameDiagnosis(
    await report(page),
    commandLineReport(PAUSE, "--tz", "Asia/Seoul", "--input-tz", "collector=-05:00"),
  );

  await page.getByLabel("Show times in").fill("Mars");
  await working(page, () => button(page, "Apply").click());
  assert.match(await page.getByRole("alert").innerText(), /Mars.* is not a zone/);
});

pageTest("redaction takes a group's name out of each download", async (page) => {
  await drop(page, SLOW);
  const [{ group }] = (await report(page)).history.groups;
  for (const choice of ["Markdown", "HTML", "JSON"]) {
    assert((await download(page, choice)).text.includes(group), choice);
    assert(!(await download(page, choice, { redact: true })).text.includes(group), choice);
  }
});

pageTest(
  "a command is copied, and evidence opened and closed, by keyboard",
  async (page) => {
    await drop(page, PAUSE);
    const command = page.locator(".command").first();
    await button(command, "Copy").press("Enter");
    await command.getByText("Copied").waitFor();
    assert.equal(
      await page.evaluate(() => navigator.clipboard.readText()),
      await command.locator("code").textContent(),
    );

    await page.locator(".cause .quote").press("Enter");
    await page.locator(".line").nth(1).waitFor();
    await page.keyboard.press("Escape");
    await page.locator(".cause .quote:focus").waitFor();
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

pageTest("the library is searched with no logs, by ticket and by a pasted line", async (page) => {
  await show(page, "Rules");
  const first = page.locator(".index a").first();
  await page
    .getByRole("searchbox")
    .fill("[Partition a-3 broker=1] Cached zkVersion [12] not equal to that in zookeeper, skip updating ISR");
  await first.filter({ hasText: "zk-stale-isr-version matches this line" }).waitFor();
  await page.getByRole("searchbox").fill("kafka-2729");
  await page.locator(".index a", { hasText: "zk-stale-isr-version" }).click();
  await page.getByRole("heading", { name: "What to do" }).waitFor();

  await page.getByRole("searchbox").fill("add-a-disk");
  await first.click();
  await page.getByRole("heading", { level: 1, name: /Add a disk/ }).waitFor();
  await page.goBack();
  await page.locator(".prose .facts", { hasText: "zk-stale-isr-version" }).waitFor();
});

pageTest("a pasted line finds the rule that the analysis would give it", async (page) => {
  await show(page, "Rules");
  for (const [line, rule] of [
    ["[2024-03-05 06:07:08,090] INFO [Partition views-0 broker=2] Shrinking ISR from 2,1,3 to 2,1.", "isr-shrink"],
    ["java.io.IOException: No space left on device", "disk-full"],
  ]) {
    await page.getByRole("searchbox").fill(line);
    await page
      .locator(".index a")
      .first()
      .filter({ hasText: `${rule} matches this line` })
      .waitFor();
  }
});

const openLine = (page) => page.locator(".lines:has(.line + .line) .line[aria-current]").textContent();

pageTest("a rebalance has the client's whole reason, which opens its line", async (page) => {
  await drop(page, SLOW);
  await show(page, "Groups");
  await page.locator("td.wide", { hasText: "consumer poll timeout has expired" }).locator(".place").first().click();
  assert.match(await openLine(page), /consumer poll timeout has expired/);
});

pageTest("a JVM has one longest pause, by the wall clock, which opens its line", async (page) => {
  const pause = (second, counted, real) =>
    `2024-03-05T06:0${second}:00.000+0000: ${second * 60}.000: [Full GC (Allocation Failure)  900M->400M(1024M), ${counted} secs]\n [Times: user=9.00 sys=0.00, real=${real} secs]\n`;
  await drop(page, scratchFile("kafkaServer-gc.log", pause(1, "55.2000000", "55.20") + pause(5, "9.1000000", "68.40")));
  await show(page, "GC");
  const figure = page.locator("figure").first();
  await figure.locator("svg").waitFor();
  assert.deepEqual([...new Set((await figure.textContent()).match(/\d\d\.\d s/g))], ["68.4 s"]);
  await figure.locator(".place").click();
  assert.match(await openLine(page), /9\.1000000 secs/);
  await page.keyboard.press("Escape");

  const { x, y, width, height } = await figure.locator("circle.full").first().boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  assert.match(await openLine(page), /55\.2000000 secs/);
  await page.getByRole("link", { name: "All logs then" }).click();
  await page.locator(".record[aria-current]", { hasText: "55.2000000 secs" }).waitFor();
});

pageTest("a risky setting opens the line that states it", async (page) => {
  await drop(page, sample("unclean-election", "logs.tar.zst"));
  await show(page, "Settings");
  assert.equal(await page.locator(".rows > li:not(:has(.place))").count(), 0);
  await page.locator(".rows > li", { hasText: "Unclean leader election is on" }).locator(".place").first().click();
  assert.match(await openLine(page), /unclean\.leader\.election\.enable (to|->) true/);
});

pageTest("an incident says who was hit and whether records were lost", async (page) => {
  await drop(page, sample("unclean-election", "logs.tar.zst"));
  assert.match(await page.locator(".hit").innerText(), /Topics\s+shipments.*fraud-check.*suspected.*63 offsets/s);
  assert.match(await page.locator(".why").innerText(), /changed just before.*broker-2 was told to stop/is);
});

pageTest("two downloads that are asked for at once give two files", async (page) => {
  await drop(page, PAUSE);
  const names = [];
  const both = new Promise((resolve) => {
    page.on("download", (file) => names.push(file.suggestedFilename()) === 2 && resolve());
  });
  await button(page, "Download").click();
  await page.locator(".choices").evaluate((list) => {
    list.children[0].firstChild.click();
    list.children[2].firstChild.click();
  });
  await both;
  assert.deepEqual(names.sort(), ["postmortem.md", "report.json"]);

  await button(page, "A few lines for a chat").click();
  const chat = await page.getByRole("dialog").locator(".command code").textContent();
  assert.equal(chat, commandLine(PAUSE, "--format", "chat").stdout.trimEnd());
});

pageTest("a zone's glob that matches nothing is refused, and Apply keeps the focus", async (page) => {
  await drop(page, PAUSE);
  await show(page, "Files");
  await page.getByLabel("Logs were written in").fill("colector=-05:00");
  await working(page, () => button(page, "Apply").press("Enter"));
  assert.match(await page.getByRole("alert").innerText(), /colector.* matches no file/);
  await page.getByLabel("Logs were written in").fill("collector=-05:00");
  await working(page, () => button(page, "Apply").press("Enter"));
  assert.equal(await page.locator(":focus").innerText(), "Apply");
});

pageTest(
  "what happened is in sight in a narrow window",
  async (page) => {
    await drop(page, PAUSE);
    await show(page, "Timeline");
    const { x, width } = await page.locator("td.wide").first().boundingBox();
    assert(x >= 0 && x + width <= 400 && width > 300, `${x} + ${width}`);
  },
  { viewport: { width: 400, height: 700 } },
);

pageTest(
  "no view is wider than a narrow window",
  async (page) => {
    const overflow = () =>
      page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
    assert((await overflow()) <= 0);
    await drop(page, PAUSE);
    for (const tab of [...TABS, "Rules"]) {
      await show(page, tab);
      assert((await overflow()) <= 0, tab);
    }
  },
  { viewport: { width: 380, height: 700 } },
);
