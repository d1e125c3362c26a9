import { writeFileSync } from "node:fs";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [760, 400, 56, 570, 20, 350];
const COLOURS = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#b8860b",
  "#56a4d9",
  "#7b52ab",
  "#666",
  "#000",
];
const [LOW, HIGH] = [30, 100];
const LABEL_GAP = 15;

/** Draws nDCG@5 against the number of examples, a line for each set. */
export function plot(path: string, counts: number[], lines: [string, number[]][]): void {
  const x = (step: number): number => LEFT + (step * (RIGHT - LEFT)) / (counts.length - 1);
  const y = (score: number): number =>
    Math.round(BOTTOM - ((score - LOW) * (BOTTOM - TOP)) / (HIGH - LOW));
  const text = (at: [number, number], words: string | number, style: string): string =>
    `<text x="${at[0]}" y="${at[1]}" ${style}>${words}</text>`;
  const parts = [`<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`];
  for (let score = LOW; score <= HIGH; score += 10) {
    parts.push(`<path d="M${LEFT} ${y(score)}H${RIGHT}" stroke="#e4e4e4"/>`);
    parts.push(text([LEFT - 8, y(score) + 4], score, 'text-anchor="end"'));
  }
  parts.push(
    ...counts.map((count, step) => text([x(step), BOTTOM + 20], count, 'text-anchor="middle"')),
    text([(LEFT + RIGHT) / 2, BOTTOM + 42], "Examples", 'text-anchor="middle"'),
    text([-(TOP + BOTTOM) / 2, 16], "nDCG@5", 'text-anchor="middle" transform="rotate(-90)"'),
  );
  let labelled = 0;
  const byLastScore = lines.toSorted((a, b) => (b[1].at(-1) ?? 0) - (a[1].at(-1) ?? 0));
  for (const [i, [name, scores]] of byLastScore.entries()) {
    const colour = COLOURS[i % COLOURS.length];
    const points = scores.map((score, step) => `${x(step)},${y(score)}`);
    labelled = Math.max(y(scores.at(-1) ?? 0) + 4, labelled + LABEL_GAP);
    parts.push(
      `<polyline points="${points.join(" ")}" fill="none" stroke="${colour}" stroke-width="2"/>`,
      ...scores.map(
        (score, step) => `<circle cx="${x(step)}" cy="${y(score)}" r="3" fill="${colour}"/>`,
      ),
      text([RIGHT + 12, labelled], name, `fill="${colour}"`),
    );
  }
  const frame = `xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13"`;
  writeFileSync(path, `<svg ${frame}>\n${parts.join("\n")}\n</svg>\n`);
}
