// The readings that are offered for a doubtful question, and training on the one that the user picks.
import type { Answer } from "toolsift";
import { button, h } from "../dom.ts";
import type { Workspace } from "../workspace.ts";

const MOST_ROUNDS = 3;

/** The buttons stay after a pick, so that the user can try another. */
export function readingsOf({ readings = [] }: Answer, pick: (reading: number) => void): Node[] {
  const offers = readings.map(({ reading }, at) => {
    const offer = button("", reading, () => {
      for (const other of offers) other.ariaPressed = String(other === offer);
      pick(at + 1);
    });
    offer.ariaPressed = "false";
    return offer;
  });
  return offers.length > 0 ? [h("h3", "", "Did you mean one of these?"), ...offers] : [];
}

/** Trains the index until it reads a question as the user did. If it never does, nothing changes. */
export function learn(corpus: Workspace, query: string, picked: Answer): Promise<boolean> {
  const { values, groups, reading } = picked;
  return corpus.change("Learning a reading", async ({ index, hooks }) => {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      await index.train([{ query, values, groups }], hooks);
      const answer = await index.ask(query, { signal: hooks.signal });
      if (answer.answer !== null && answer.reading === reading) return;
    }
    throw new Error("One example wasn’t enough to teach that reading, so nothing has changed.");
  });
}
