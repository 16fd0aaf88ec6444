// The ways in, from a file and from a server.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { after } from "node:test";
import { gzipSync } from "node:zlib";
import { button, download, drop, FILE_URL, idle, PAGE, report, sample, show, startDrop, working } from "./browser.js";
import { assertSameDiagnosis, commandLine, commandLineReport, pageTest, scratchFile } from "./harness.js";
import { FULL_DISK, GREMLINS, RULE } from "./texts.js";

const FOLDER = sample("stale-isr-version", "logs");
const ARCHIVE = sample("disk-full", "logs.tar.zst");

const served = [];
const server = createServer((request, response) => {
  served.push(request.url);
  response.writeHead(200, { "content-type": "text/html" }).end(readFileSync(PAGE));
});
await once(server.listen(0, "127.0.0.1").unref(), "listening");
const HTTP_URL = `http://127.0.0.1:${server.address().port}/ksleuth.html`;
after(() => server.close());

const paths = async (page) => (await report(page)).sources.map((source) => source.path);

for (const url of [FILE_URL, HTTP_URL]) {
  const over = (name, body) => pageTest(`${name}, over ${new URL(url).protocol}`, body, { url });

  over("a dropped folder opens on its cause, and evidence shows the file's own lines", async (page) => {
    await drop(page, FOLDER);
    const expected = commandLineReport(FOLDER);
    const root = expected.findings.find((finding) => finding.id === expected.incidents[0].root);
    assert.equal(await page.locator(".verdict").innerText(), root.summary);

    await page.locator(".cause .quote").click();
    const [{ path, line }] = root.evidence;
    const lines = readFileSync(sample("stale-isr-version", path), "utf8").split("\n");
    assert.equal(await page.locator(`.line[data-number="${line - 1}"]`).textContent(), lines[line - 2].trimEnd());
    assert.equal(await page.locator(".line[aria-current]").textContent(), lines[line - 1].trimEnd());
    await button(page, "Earlier lines").click();
    assert.equal(await page.locator(`.line[data-number="${line - 200}"]`).textContent(), lines[line - 201].trimEnd());
  });

  over("a dropped archive gives evidence from inside it, and the command line's postmortem", async (page) => {
    await drop(page, ARCHIVE);
    const quoted = await page.locator(".cause .quote samp").textContent();
    await page.locator(".cause .quote").click();
    await page.locator(".line").nth(10).waitFor();
    assert((await page.locator(".line[aria-current]").textContent()).startsWith(quoted));
    await page.keyboard.press("Escape");

    for (const [choice, format, name] of [
      ["Markdown", "markdown", "postmortem.md"],
      ["HTML", "html", "postmortem.html"],
    ]) {
      assert.deepEqual(await download(page, choice), {
        name,
        text: commandLine(ARCHIVE, "--all", "--format", format).stdout,
      });
    }
  });

  over("a bad file gets the command line's message, and costs no other file", async (page) => {
    const binary = scratchFile("core.bin", Buffer.from(Array.from({ length: 4096 }, (_, at) => at % 31)));
    const [message] = commandLine(binary).stderr.match(/core\.bin: skipped: .*/);
    await drop(page, binary);
    assert.match(await page.getByRole("alert").innerText(), /No log could be read/);
    assert.equal(await page.locator(".problems").innerText(), message);

    await drop(page, binary, ARCHIVE);
    assert.equal(await page.locator(".problems").innerText(), message);
    assert.equal(await page.locator(".story").count(), 1);
  });
}

pageTest(
  "the page's policy refuses a request even to its own server",
  async (page, complaints) => {
    assert.equal(await page.evaluate(() => fetch("/upload").catch(() => "refused")), "refused");
    assert.deepEqual([...new Set(served)], ["/ksleuth.html"]);
    assert.match(complaints.splice(0).join(), /Content Security Policy/);
  },
  { url: HTTP_URL },
);

pageTest(
  "a folder is read through its entries in a browser that has no handles",
  async (page) => {
    await page.evaluate(() => delete DataTransferItem.prototype.getAsFileSystemHandle);
    await drop(page, FOLDER);
    assertSameDiagnosis(await report(page), commandLineReport(FOLDER));
  },
  { url: HTTP_URL },
);

pageTest("a cut archive gives what came before the damage", async (page) => {
  const whole = gzipSync(FULL_DISK + readFileSync(sample("README.md"), "utf8").repeat(50));
  const cut = scratchFile("server.log.gz", whole.subarray(0, whole.length - 200));
  await drop(page, cut);
  assert.match(await page.locator(".problems").innerText(), /^server\.log\.gz: partly read: /);
  assertSameDiagnosis(await report(page), commandLineReport(cut));
});

pageTest("the pickers take a folder, and then more files", async (page) => {
  const pick = async (name, path) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, name).click()]);
    await working(page, () => chooser.setFiles(path));
  };
  await pick("Choose a folder", FOLDER);
  const expected = commandLineReport(FOLDER);
  assertSameDiagnosis(await report(page), expected);
  await button(page, "Add logs").click();
  await pick("Choose files", scratchFile("more.log", FULL_DISK));
  assert.deepEqual(await paths(page), [...expected.sources.map((source) => source.path), "more.log"]);
});

pageTest("a second file of the same name is kept, and the same file is not added twice", async (page) => {
  const first = scratchFile("a/server.log", FULL_DISK);
  await drop(page, first);
  await drop(page, first);
  await drop(page, scratchFile("b/server.log", FULL_DISK.replace("08,090", "09,123")));
  assert.deepEqual(await paths(page), ["added (2)/server.log", "server.log"]);
});

pageTest(
  "text without timestamps can be pasted into the box or anywhere, and stays text",
  async (page) => {
    const text = `ERROR <img src=x onerror=alert(1)> failed\n${FULL_DISK.split("\n")[1]}`;
    await button(page, "Paste text").click();
    await page.getByLabel("Log lines").fill(text);
    await working(page, () => button(page, "Analyze").click());
    await page.locator(".cause .quote").click();
    await page.getByText("<img src=x onerror=alert(1)>").first().waitFor();
    assert.equal(await page.locator("img").count(), 0);
    await page.keyboard.press("Escape");
    await show(page, "Timeline");
    await page.getByText("carry no dates").waitFor();

    await page.evaluate((text) => navigator.clipboard.writeText(text), FULL_DISK);
    await working(page, () => page.keyboard.press("ControlOrMeta+V"));
    assert.deepEqual(await paths(page), ["added (2)/pasted.log", "pasted.log"]);
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

pageTest("a rule of the user's applies to logs already read, and a broken one changes nothing", async (page) => {
  const log = scratchFile("own/server.log", GREMLINS);
  const rulesFound = async () => (await report(page)).findings.map((finding) => finding.rule);
  await drop(page, log);
  assert.deepEqual(await rulesFound(), ["unknown-error"]);
  await drop(page, dirname(scratchFile("own/rules/gremlins.toml", RULE)));
  assertSameDiagnosis(await report(page), commandLineReport(log, "--rules", "rules"));
  assert.match(await page.locator(".incident .title").innerText(), /Gremlins are in the rack/);

  await drop(page, scratchFile("own/broken.toml", RULE.replace('"error"', '"dire"')));
  assert.match(await page.getByRole("alert").innerText(), /^broken\.toml:3: /);
  assert.equal(await page.locator(".incident").count(), 1);

  await show(page, "Rules");
  await working(page, () => button(page, "Remove them").click());
  assert.deepEqual(await rulesFound(), ["unknown-error"]);
});

pageTest("a saved report opens, and a damaged one says so", async (page) => {
  await drop(page, ARCHIVE);
  const [verdict, { text }] = [await page.locator(".verdict").innerText(), await download(page, "JSON")];
  await button(page, "Start over").click();
  await drop(page, scratchFile("cut.json", text.slice(0, 5000)));
  assert.match(await page.getByRole("alert").innerText(), /^cut\.json: the report is damaged/);

  for (const saved of [text, commandLine(ARCHIVE, "--format", "json").stdout]) {
    await drop(page, scratchFile("saved.json", saved));
    if (saved !== text) {
      await button(page, "Replace it").click();
    }
    assert.equal(await page.locator(".verdict").innerText(), verdict);
    assert.deepEqual(await report(page), JSON.parse(saved));
  }
  const sorted = Object.fromEntries(Object.entries(JSON.parse(text)).sort(([a], [b]) => a.localeCompare(b)));
  await button(page, "Start over").click();
  await drop(page, scratchFile("sorted.json.gz", gzipSync(JSON.stringify(sorted))));
  assert.deepEqual(await report(page), sorted);
  await page.locator(".cause .quote").click();
  await page.getByText("A saved report holds no logs").waitFor();
});

pageTest("cancelling ends the workers and keeps what was there", async (page) => {
  const member = gzipSync("[2024-03-05 06:07:08,090] INFO Nothing happens here (kafka.Kafka)\n".repeat(100_000));
  const endless = scratchFile("endless.log.gz", Buffer.concat(Array(2000).fill(member)));
  await drop(page, ARCHIVE);
  await startDrop(page, endless);
  await page.getByText("Reading 1 file").waitFor();
  const ended = page.workers().map((worker) => once(worker, "close"));
  await button(page, "Cancel").click();
  await Promise.all([...ended, idle(page)]);
  assertSameDiagnosis(await report(page), commandLineReport(ARCHIVE));
});

pageTest("all workers take a share of one large archive", async (page) => {
  const filler = "[2024-03-05 06:07:08,090] INFO Nothing happens here (kafka.Kafka)\n".repeat(5000);
  const archive = scratchFile("large.log.gz", gzipSync(`${filler}${FULL_DISK}\n`.repeat(30), { level: 0 }));
  const scanners = await page.evaluateHandle(() => {
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 3 });
    const [workers, post] = [[], Worker.prototype.postMessage];
    Worker.prototype.postMessage = function (message, ...rest) {
      if (String(message[0]).startsWith('{"Scan"')) {
        workers.push(this);
      }
      post.call(this, message, ...rest);
    };
    return workers;
  });
  await drop(page, archive);
  assert.equal(await scanners.evaluate((workers) => workers.length), 3);
  assertSameDiagnosis(await report(page), commandLineReport(archive));
});
