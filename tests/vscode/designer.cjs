// Uses the extension as a designer would: node designer.cjs ADDRESS GAME SCREENSHOT
const { chromium } = require("playwright-core");

const [address, game, screenshot] = process.argv.slice(2);

async function use(page) {
  const opened = JSON.stringify([["openFile", `vscode-remote://${address}${game}/scenarios.ron`]]);
  await page.goto(`http://${address}/?${new URLSearchParams({ folder: game, payload: opened })}`);
  await page.locator(".codelens-decoration a", { hasText: "Run" }).first().click();
  await page.locator(".view-line", { hasText: /Health\s+100\s→\s80/ }).waitFor();

  await page.locator(".tab", { hasText: "scenarios.ron" }).click();
  await page.getByText('"Firebolt"', { exact: true }).first().click();
  await page.keyboard.type("x");
  await page.locator(".squiggly-error").waitFor({ state: "attached" });
  await page.keyboard.press("F8");
  await page.getByText("did you mean `Firebolt`?").first().waitFor();
}

(async () => {
  const args = ["--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const browser = await chromium.launch({ executablePath: process.env.GAS_CHROMIUM, args });
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  await page.route((url) => url.host !== address, (route) => route.abort());
  try {
    await use(page);
  } finally {
    await page.screenshot({ path: screenshot });
    await browser.close();
  }
})();
