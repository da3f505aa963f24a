import { expect, test } from "vitest";
import { sharesFolder } from "../inspect/flows.ts";
import { printedBy } from "../inspect/support.ts";
import { overflowing, useChromium } from "./support.ts";

const open = useChromium();

const ODD_NAME = `<img>"象'&lt;${"long".repeat(30)}`;

/** Each wire, by the rows that its ends touch on the screen. */
function wiresOf(page) {
  return page.locator(".wire").evaluateAll((wires) => {
    const boxes = [...document.querySelectorAll(".step, .input")];
    const at = (x, y) => {
      const box = boxes.find((each) => {
        const { left, top, bottom } = each.getBoundingClientRect();
        return Math.abs(left - x) < 2 && top + 4 < y && y < bottom - 4;
      });
      return box?.matches(".input")
        ? box.querySelector("bdi").textContent.slice(0, 5)
        : box?.textContent.match(/\d+/)[0];
    };
    return wires.map((wire) => {
      const { right, top, bottom } = wire.getBoundingClientRect();
      const ends = [at(right, top), at(right, bottom)];
      const arrow = getComputedStyle(wire).borderLeftStyle === "dashed" ? " side of " : " to ";
      return (wire.matches(".up") ? ends.reverse() : ends).join(arrow);
    });
  });
}

test("the graph joins the right rows at every width, folds a loop, and keeps names as text", async () => {
  const { cwd, call } = sharesFolder(ODD_NAME);
  printedBy(cwd, "run", ...call, "out");
  printedBy(cwd, "report", "out");
  const page = await open(cwd, "out-report.html");
  for (const width of [1280, 900, 390]) {
    await page.setViewportSize({ width, height: 800 });
    expect(await wiresOf(page)).toEqual([
      ...["text to 1", "text to 2", "1 to 3", "<img> to 3", "2 side of 3", "text to 4"],
      ...["4 to 5", "4 to 6", "6 to 7", "6 to 6", "6 to 304"],
    ]);
    expect(await overflowing(page, "html, .card, .step, .part")).toEqual([]);
  }

  const texts = async (selector) =>
    (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " "));
  expect(await texts(".input")).toEqual(["Input text 3 records · 12 B", `Input ${ODD_NAME} 2 records · 20 B`]);
  expect(await texts(".output")).toEqual(["Output 3 records · 33 B", "Output 3 records · 12 B"]);
  const maps = await texts(".part.map");
  expect(maps[0]).toMatch(/^Map [\d.]+ s · 1 task flatMap, groupBy in 3 records · 12 B out 6 records · \d+ B$/);
  expect(maps[5]).toMatch(/ 99 tasks map in 297 records/);
  expect(maps).toHaveLength(8);
  expect(await page.getByText("Repeated 99 times").isVisible()).toBe(true);
  expect(await page.getByRole("heading", { name: /^The data in step/ }).count()).toBe(6);
  expect(await page.locator("img, script").count()).toBe(0);
});
