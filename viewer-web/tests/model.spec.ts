// The logic that needs no browser.
import { expect, test } from "@playwright/test";
import { decodeAddress, encodeAddress } from "../src/model/address";
import {
  briefName,
  formatDuration,
  formatTime,
  formatValueRange,
  parseDuration,
  shortName,
} from "../src/model/format";
import { orderRows } from "../src/model/row-order";
import { clampRange, Scale, zoomRange } from "../src/model/viewport";
import { cover } from "../src/timeline/tiles";

test("durations are read as people type them", () => {
  for (const text of ["16.6ms", " 16,6 MS ", "16.6", "16600us", "16600 µs", ".0166s"]) {
    expect(parseDuration(text), text).toBe(16_600_000);
  }
  for (const text of ["", "0", "-1ms", "fast", "1,000 us", "5 m"])
    expect(parseDuration(text), text).toBeUndefined();
});

test("times are written with the digits that they need", () => {
  expect([999, 1000, 99_996, 999_960, 16_605_001, 5e12].map(formatDuration)).toEqual([
    "999 ns",
    "1.00 µs",
    "100.0 µs",
    "1.00 ms",
    "16.61 ms",
    "5000.0 s",
  ]);
  expect([formatTime(1.5e9, 5e8), formatTime(0, 2e6), formatTime(1_002_000, 2000)]).toEqual([
    "1.5 s",
    "0 ms",
    "1.002 ms",
  ]);
});

test("a counter's range has the digits that tell its ends apart", () => {
  expect(formatValueRange(0.442368, 29.91309)).toBe("0.4 to 29.9");
  expect(formatValueRange(29.51987, 29.52012)).toBe("29.51987 to 29.52012");
  expect(formatValueRange(29.51987, 29.51987)).toBe("29.5");
  expect(formatValueRange(0, 111_751)).toBe("0 to 111,751");
});

test("a name is shortened to its last part", () => {
  const names = ["a::B<c::D<int>>::f<e::G>", "a::operator<<", "a::operator->", "x < y", "<b>"];
  expect(names.map(shortName)).toEqual(["f", "operator<<", "operator->", "x < y", "<b>"]);
});

test("a name that is too long loses its template arguments", () => {
  const name = "a::B<c::D<int>>::f<e::G>";
  expect([briefName(name), briefName(name, 20)]).toEqual([name, "a::B<*>::f<*>"]);
  expect(briefName("x < y", 2)).toBe("x < y");
});

test("a view stays within the capture, and zooms about the pointer", () => {
  expect(clampRange({ fromNs: 900, toNs: 1200 }, 1000)).toEqual({ fromNs: 700, toNs: 1000 });
  expect(clampRange({ fromNs: -50, toNs: Infinity }, 1000)).toEqual({ fromNs: 0, toNs: 1000 });
  expect(zoomRange({ fromNs: 0, toNs: 4000 }, 0.5, 0.25)).toEqual({ fromNs: 500, toNs: 2500 });
  expect(new Scale({ fromNs: 0, toNs: 3e6 }, 1000).tickStepNs(100)).toBe(500_000);
});

test("an address survives the URL, and nonsense in one is ignored", () => {
  const address = {
    view: { fromNs: 0, toNs: 70 },
    selection: { kind: "zone", id: 7 },
    search: "a&b=#c %",
    collapsed: ["counter:1:a,b"],
    deepened: ["t3"],
    pinned: [],
    moves: [["t1", "t2"]] as [string, string][],
  };
  expect(decodeAddress(encodeAddress(address))).toEqual(address);
  expect(decodeAddress("view=9-3&zone=x&y=-1&constructor=1")).toEqual({
    collapsed: [],
    deepened: [],
    pinned: [],
    moves: [],
  });
});

test("a tree sorts among siblings, and hides what is closed", () => {
  const rows = [
    [1, 0],
    [5, 1],
    [9, 1],
    [2, 2],
    [3, 0],
  ];
  const order = (closed: number) =>
    orderRows(
      rows,
      { column: 0, isDescending: true },
      (row) => rows[row][1],
      (row) => row !== closed,
    );
  expect(order(-1)).toEqual([4, 0, 2, 3, 1]);
  expect(order(2)).toEqual([4, 0, 2, 1]);
});

test("a coarse tile fills in around a fine one", () => {
  const tile = (fromNs: number, toNs: number, shift: number) => ({
    trackId: 1,
    fromNs,
    toNs,
    firstLane: 0,
    lastLane: 9,
    shift,
    spans: new Float64Array(),
  });
  const patches = cover([tile(0, 1000, 8), tile(400, 600, 2)], tile(300, 700, 3));
  expect(patches.map(({ fromNs, toNs, tile }) => [fromNs, toNs, tile.shift])).toEqual([
    [400, 600, 2],
    [300, 400, 8],
    [600, 700, 8],
  ]);
});
