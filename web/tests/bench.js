// Measures the page: bench.js FOLDER [STRINGS [ARCHIVE]]
// With a file of strings, each run is followed by one of ripgrep, counting the lines that hold any of them.
// An archive of the folder is dropped in its place, while ripgrep still reads the plain files.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { drop, launch, open, PAGE, show } from "./browser.js";
import { writeBusyCluster } from "./busy-cluster.js";

const [folder, strings, archive] = process.argv.slice(2);
const RUNS = strings ? 5 : 1;

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
const median = (runs, measure) => quantile(runs.map(measure), 0.5);
const sum = (values) => values.reduce((total, value) => total + value, 0);

async function timed(action) {
  const start = performance.now();
  await action();
  return (performance.now() - start) / 1000;
}

/** In a new browser each time, so that nothing is compiled already. */
async function withPage(measure) {
  const browser = await launch();
  try {
    const { page, complaints } = await open(browser);
    const result = await measure(page, await browser.newBrowserCDPSession());
    assert.deepEqual(complaints, []);
    return result;
  } finally {
    await browser.close();
  }
}

/** From the drop until the answer is on the page. CPU and memory are those of all of Chromium's processes. */
async function analysis(page, session) {
  const processes = async () => (await session.send("SystemInfo.getProcessInfo")).processInfo;
  const before = await processes();
  let megabytes = 0;
  const sampler = setInterval(async () => {
    const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", before.map(({ id }) => id).join()]);
    megabytes = Math.max(megabytes, sum(stdout.split(/\s+/).map(Number)) / 1024);
  }, 500);
  const tasks = await page.evaluateHandle(() => {
    const lengths = [];
    new PerformanceObserver((list) => lengths.push(...list.getEntries().map((task) => task.duration))).observe({
      type: "longtask",
    });
    return lengths;
  });
  const seconds = await timed(() => drop(page, archive ?? folder));
  const cpu = sum((await processes()).map(({ cpuTime }) => cpuTime)) - sum(before.map(({ cpuTime }) => cpuTime));
  assert.deepEqual(await page.getByRole("alert").allInnerTexts(), []);
  const details = await timed(async () => {
    await show(page, "Timeline");
    await page.getByText("Still working this out").waitFor({ state: "detached", timeout: 0 });
  });
  clearInterval(sampler);
  assert.deepEqual(await page.locator(".empty").allInnerTexts(), []);
  await show(page, "Incidents");
  const minute = await timed(async () => {
    await page.getByRole("link", { name: "All logs then" }).first().click();
    await page.locator(".records[aria-busy=false] .record").first().waitFor();
  });
  return { seconds, details, minute, cpu, megabytes, longestTask: Math.max(50, ...(await tasks.jsonValue())) };
}

async function ripgrep() {
  let times;
  const seconds = await timed(() => {
    const script = 'rg --no-ignore -acFf "$0" "$1" > /dev/null && times';
    times = execFileSync("sh", ["-c", script, strings, folder], { encoding: "utf8" });
  });
  return {
    seconds,
    cpu: sum([...times.matchAll(/(\d+)m([\d.]+)s/g)].map(([, minutes, rest]) => minutes * 60 + Number(rest))),
  };
}

/** The time from frame to frame while the timeline is zoomed in and out, with most of its events in view. */
async function zooming(page, cluster) {
  await drop(page, cluster);
  await show(page, "Timeline");
  const events = await page.getByText(/events in view/).textContent();
  const frames = await page
    .locator(".plot")
    .first()
    .evaluate(async (plot) => {
      const lengths = [];
      for (let frame = 0; frame < 120; frame++) {
        const start = performance.now();
        const deltaY = frame % 20 < 10 ? -3 : 3;
        plot.dispatchEvent(new WheelEvent("wheel", { bubbles: true, ctrlKey: true, clientX: 700, deltaY }));
        await new Promise(requestAnimationFrame);
        lengths.push(performance.now() - start);
      }
      return lengths;
    });
  return `${events}: ${quantile(frames, 0.5).toFixed(0)} ms a frame, 95% under ${quantile(frames, 0.95).toFixed(0)} ms`;
}

const html = readFileSync(PAGE);
console.log(`page       ${(html.length / 1e6).toFixed(2)} MB, ${(gzipSync(html).length / 1e6).toFixed(2)} MB gzipped`);

const files = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
const gigabytes = sum(files.filter((file) => file.isFile()).map((file) => file.size)) / 1e9;
if (strings) {
  await ripgrep();
}
const runs = [];
for (let run = 0; run < RUNS; run++) {
  runs.push({ ...(await withPage(analysis)), ripgrep: strings && (await ripgrep()) });
}
const figure = (measure, digits = 2) => median(runs, measure).toFixed(digits);
console.log(
  `analysis   ${gigabytes.toFixed(2)} GB in ${figure((run) => run.seconds)} s, ${figure((run) => run.cpu)} s of CPU`,
);
console.log(`details    ${figure((run) => run.details)} s later`);
console.log(`logs       the minute around a finding in ${figure((run) => run.minute)} s`);
console.log(`memory     ${figure((run) => run.megabytes, 0)} MB at the peak`);
console.log(`page held  at most ${figure((run) => run.longestTask, 0)} ms at a time`);
if (strings) {
  const ratio = (part) => figure((run) => run[part] / run.ripgrep[part]);
  console.log(`ripgrep    ${figure((run) => run.ripgrep.seconds)} s, ${figure((run) => run.ripgrep.cpu)} s of CPU`);
  console.log(`ratio      ${ratio("seconds")}x ripgrep's time, ${ratio("cpu")}x its CPU (medians of ${RUNS})`);
}

const cluster = mkdtempSync(join(tmpdir(), "ksleuth-"));
try {
  writeBusyCluster(cluster);
  console.log(`timeline   30 nodes, ${await withPage((page) => zooming(page, cluster))}`);
} finally {
  rmSync(cluster, { recursive: true });
}
