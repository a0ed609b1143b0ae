// Real browsers, and what the tests read from a page.

/** @import { Browser, Page, SupportedBrowser } from "puppeteer-core" */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { launch } from "puppeteer-core";

export const WIDE = { width: 1440, height: 900 };
export const NARROW = { width: 390, height: 844 };

/** @type {(browser: SupportedBrowser) => Promise<Browser>} */
export function launchBrowser(browser) {
  const isFirefox = browser === "firefox";
  const program = isFirefox ? (process.env.FIREFOX ?? "firefox-esr") : (process.env.CHROMIUM ?? "chromium");
  const executablePath = execFileSync("which", [program], { encoding: "utf8" }).trim();
  // Chromium does not start as root with its sandbox.
  const rootArgs = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  return launch({ browser, executablePath, args: isFirefox ? [] : ["--disable-component-update", ...rootArgs] });
}

/**
 * Runs `steps` on a report, and fails if the page throws, logs, opens a dialog or requests any other file.
 * @type {(browser: Browser, url: string, viewport: typeof WIDE, steps: (page: Page) => Promise<void>) => Promise<void>}
 */
export async function visitReport(browser, url, viewport, steps) {
  const page = await browser.newPage();
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => errors.push(message.text()));
  page.on("dialog", (dialog) => dialog.dismiss().finally(() => errors.push("a dialog")));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || errors.push(request.url()));
  try {
    await page.setViewport(viewport);
    await page.goto(url);
    assert.deepEqual(errors, []);
    await steps(page);
    assert.deepEqual(errors, []);
  } finally {
    await page.close();
  }
}

/** @type {(page: Page, selector: string) => Promise<string[]>} */
export const getTexts = (page, selector) =>
  page.$$eval(selector, (all) => all.map((item) => (item.textContent ?? "").trimEnd()));

/** @type {(page: Page, selector: string) => Promise<DOMRect[]>} */
export const getBoxes = (page, selector) =>
  page.$$eval(selector, (all) => all.map((item) => item.getBoundingClientRect().toJSON()));

/** @type {(page: Page, selector: string, text: string) => Promise<unknown>} */
export const waitForText = (page, selector, text) =>
  page.waitForFunction(
    (query, expected) => document.querySelector(query)?.textContent?.startsWith(expected),
    {},
    selector,
    text,
  );

/**
 * Presses Tab until the focused element matches `selector`.
 * @type {(page: Page, selector: string) => Promise<void>}
 */
export async function tabTo(page, selector) {
  for (let count = 0; count < 200; count++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((query) => document.activeElement?.matches(query), selector)) return;
  }
  assert.fail(`the keyboard does not reach ${selector}`);
}
