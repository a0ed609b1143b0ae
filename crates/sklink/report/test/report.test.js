// End-to-end tests of the report, opened from a file in each browser.

/** @import { Browser, Page } from "puppeteer-core" */
import assert from "node:assert/strict";
import { after, before, suite, test } from "node:test";
import { getBoxes, getTexts, launchBrowser, NARROW, tabTo, visitReport, WIDE, waitForText } from "./browser.js";
import * as reports from "./reports.js";

/** @type {(page: Page, id: string) => Promise<unknown>} */
const waitForNode = (page, id) => waitForText(page, "#graph h2", id);

/** @type {(page: Page, query: string) => Promise<void>} */
async function enterSearch(page, query) {
  await page.focus("input");
  await page.$eval("input", (input) => input.select());
  await page.keyboard.type(query);
}

/** @type {(page: Page) => Promise<{ scrollY: number, focusedHtml: string | undefined, rowCount: number }>} */
const readPosition = (page) =>
  page.evaluate(() => ({
    scrollY: Math.round(scrollY),
    focusedHtml: document.activeElement?.outerHTML,
    rowCount: document.querySelectorAll(".cost").length,
  }));

for (const browserName of /** @type {const} */ (["chrome", "firefox"])) {
  suite(browserName, () => {
    /** @type {Browser} */
    let browser;
    before(async () => {
      browser = await launchBrowser(browserName);
    });
    after(() => browser.close());

    /** @type {(name: string, url: string, steps: (page: Page) => Promise<void>, viewport?: typeof WIDE) => void} */
    const testReport = (name, url, steps, viewport = WIDE) => {
      test(`${name} (${viewport.width} px)`, () => visitReport(browser, url, viewport, steps));
    };

    testReport("the overview has the graph, the costs and the warnings", reports.SMALL_REPORT, async (page) => {
      assert.deepEqual((await getTexts(page, ".box text")).sort(), ["build", "deploy", "limits"]);
      assert.equal((await getBoxes(page, ".arrow.call")).length, 2);
      assert.equal((await getTexts(page, ".cost a"))[0], "deploy");
      const widths = (await getBoxes(page, ".fill.body")).map(({ width }) => width);
      assert.ok((widths[0] ?? 0) > 5 * (widths[2] ?? 0) && (widths[2] ?? 0) > 0, `bars to scale: ${widths}`);
      assert.match((await getTexts(page, "#diagnostics")).join(), /W104.*gone\.md/);

      await page.click(".box.node-catalog");
      await waitForNode(page, "limits");
      assert.deepEqual(await getTexts(page, ".edge a"), ["build"]);
      assert.deepEqual([await getTexts(page, "del"), await getTexts(page, "ins")], [["2"], ["4"]]);
      assert.deepEqual(await getTexts(page, ".diagnostic"), []);
    });

    testReport("mentions, shared files, values and targets are shown", reports.SHARING_REPORT, async (page) => {
      assert.deepEqual(await getTexts(page, "#sharing .note"), ["copied into 2 skills", "3.14, in 1 location"]);
      assert.deepEqual(await getTexts(page, "#targets .note"), ["1 skill, 1 left out"]);
      await page.click("#names [title=doc-sheet]");
      await waitForNode(page, "doc-sheet");
      assert.deepEqual(await getTexts(page, ".incoming .badge, .outgoing .badge"), ["mention", "shared"]);
      assert.deepEqual(await getTexts(page, "#targets .note"), ["leaves this skill out"]);
    });

    testReport("a finding has its evidence, its lines and a command", reports.SMALL_REPORT, async (page) => {
      await enterSearch(page, "retry more");
      const copyLines = ["Start the queue:", ...reports.formatScript(3).split("\n"), "Then report."];
      assert.deepEqual((await getTexts(page, ".copy-side .line")).filter(Boolean), copyLines);
      const tops = (await getBoxes(page, ".copy-side .line")).map(({ top }) => top);
      assert.equal(new Set(tops).size, tops.length);
      assert.deepEqual([await getTexts(page, "del"), await getTexts(page, "ins")], [["3"], ["5"]]);
      assert.match((await getTexts(page, ".reason")).join(), /declared source.*Retry more often/);
      const [[copy], [source]] = [
        await getBoxes(page, ".copy-side .excerpt"),
        await getBoxes(page, ".source-side .excerpt"),
      ];
      assert.ok(copy && source && copy.y === source.y && copy.right <= source.x, "side by side");

      const [id] = await getTexts(page, ".permalink");
      assert.deepEqual(await getTexts(page, ".command code"), [
        `sklink drift --fix ${id}`,
        `sklink drift --accept ${id}`,
      ]);
      await tabTo(page, ".command button");
      await page.keyboard.press("Enter");
      await waitForText(page, ".command button", "Copied");
      await enterSearch(page, "");
      await page.keyboard.down("Control");
      await page.keyboard.press("v");
      await page.keyboard.up("Control");
      assert.equal(await page.$eval("input", (input) => input.value), `sklink drift --fix ${id}`);
    });

    testReport("passages without a known source have no direction", reports.DIVERGED_REPORT, async (page) => {
      assert.deepEqual((await getTexts(page, "mark")).sort(), ["2", "4"]);
      assert.deepEqual(await getTexts(page, "del, ins"), []);
      assert.doesNotMatch((await getTexts(page, ".sides")).join(), /Source|Copy/);
    });

    testReport("a search finds findings, and each has a link", reports.SMALL_REPORT, async (page) => {
      for (const { query, selector, expected } of [
        { query: "run-job retries", selector: "article", expected: /queue\/SKILL\.md/ },
        { query: "w104 gone", selector: ".diagnostic", expected: /render\/SKILL\.md/ },
      ]) {
        await enterSearch(page, query);
        await page.keyboard.press("Enter");
        await page.waitForFunction(() => location.hash.startsWith("#finding="));
        await visitReport(browser, await page.evaluate(() => location.href), WIDE, async (otherPage) => {
          assert.equal((await getTexts(otherPage, "article, .diagnostic")).length, 1);
          assert.match((await getTexts(otherPage, selector)).join(), expected);
        });
        await page.bringToFront();
      }
    });

    testReport("a link to an unknown finding says so", `${reports.SMALL_REPORT}#finding=0123`, async (page) => {
      assert.match((await getTexts(page, "main")).join(), /no finding 0123/);
    });

    testReport(
      "the changed words are in view",
      `${reports.SMALL_REPORT}#q=gauge7`,
      async (page) => {
        await page.click(".permalink");
        await page.waitForFunction(() => !document.querySelector("[role=status]"));
        const boxes = await getBoxes(page, "del, ins");
        assert.equal(boxes.length, 2);
        assert.ok(
          boxes.every(({ left, right, bottom }) => left >= 0 && right <= NARROW.width && bottom <= NARROW.height),
        );
        await page.click(".copy-side .ellipsis");
        assert.match((await getTexts(page, ".copy-side")).join(), /Check \*\*gauge0\*\* first/);
        await page.click(".overview");
        await waitForNode(page, "Dependencies");
        assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= NARROW.width);
      },
      NARROW,
    );

    for (const viewport of [WIDE, NARROW]) {
      testReport(
        "going back restores the position, the focus and expanded lists",
        reports.LARGE_REPORT,
        async (page) => {
          await tabTo(page, "#cost .more");
          await page.keyboard.press("Enter");
          await tabTo(page, ".cost:nth-child(40) a");
          const [expected, [name = ""]] = [await readPosition(page), await getTexts(page, ":focus")];
          assert.ok(expected.scrollY > 0);
          const goBackByKeyboard = async () => {
            await page.keyboard.down("Shift");
            await tabTo(page, ".overview");
            await page.keyboard.up("Shift");
            await page.keyboard.press("Enter");
          };
          for (const goBack of [() => page.evaluate(() => history.back()), goBackByKeyboard]) {
            await page.keyboard.press("Enter");
            await waitForText(page, "#graph h2:focus", name);
            await goBack();
            await waitForNode(page, "Dependencies");
            assert.deepEqual(await readPosition(page), expected);
          }
        },
        viewport,
      );
    }

    testReport("a search replaces the focus, and a focus the search", reports.LARGE_REPORT, async (page) => {
      await enterSearch(page, "task-27");
      await page.keyboard.press("Enter");
      await waitForNode(page, "task-27");
      assert.deepEqual((await getTexts(page, ".box text")).sort(), ["house-rules", "task-127", "task-227", "task-27"]);
      assert.equal((await getTexts(page, "#names .name")).length, 100);

      await enterSearch(page, "고양이");
      assert.deepEqual(
        [await getTexts(page, "#names .name"), await getTexts(page, ".cost a")],
        [["task-277"], ["task-277"]],
      );
      await page.evaluate(() => history.go(-2));
      await waitForText(page, "[role=status]", "11 names");
      assert.equal(await page.$eval("input", (input) => input.value), "task-27");
    });

    testReport("every dependent is drawn or counted", `${reports.LARGE_REPORT}#focus=house-rules`, async (page) => {
      const boxes = await getBoxes(page, ".box rect");
      assert.equal(new Set(boxes.map(({ x, y }) => `${x} ${y}`)).size, 1 + 12 + 12);
      assert.deepEqual(await getTexts(page, ".rest"), ["and 188 more", "and 88 more"]);
      while (await page.$("#graph .more:not([hidden])")) await page.click("#graph .more:not([hidden])");
      assert.equal(new Set(await getTexts(page, ".edge a, .indirect a")).size, 300);
    });

    testReport("drift that was not checked is not shown as zero", reports.NO_HISTORY_REPORT, async (page) => {
      assert.equal((await getTexts(page, "#tiles button"))[0], "Drift not checked");
      assert.match((await getTexts(page, "#drift")).join(), /^Driftnot checked .*history is switched off[^.]*\.$/);
    });

    testReport("markup in skill text is rendered as text", reports.MARKUP_REPORT, async (page) => {
      while (await page.$(".ellipsis")) await page.click(".ellipsis");
      const excerpts = await getTexts(page, ".line:not(.context)");
      assert.deepEqual(
        excerpts.map((text) => text.includes(reports.MARKUP)),
        [true, true],
      );
      await page.click("#names [title=limits]");
      await waitForNode(page, "limits");
      assert.deepEqual(await getTexts(page, ".description"), [reports.MARKUP]);
      await page.click(".edge a");
      await waitForNode(page, reports.MARKUP_NAME);
      assert.deepEqual(await getTexts(page, "img, main script, main b"), []);
    });
  });
}
