// One query through precise in the module, and through MiniLM, whose shape it has, in onnxruntime-web's wasm back end.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { modelFile, scratch } from "./command.ts";
import { examplesOf } from "./data.ts";
import { Guest } from "./guest.ts";
import { race } from "./race.ts";
import { publish, table } from "./report.ts";

async function download(file: string): Promise<Buffer> {
  if (!existsSync(scratch(file))) {
    const hub = process.env.HF_ENDPOINT ?? "https://huggingface.co";
    const response = await fetch(`${hub}/Xenova/all-MiniLM-L6-v2/resolve/main/${file}`);
    if (!response.ok) throw new Error(`${file}: ${response.status}`);
    writeFileSync(scratch(file), Buffer.from(await response.arrayBuffer()));
  }
  return readFileSync(scratch(file));
}

env.wasm.numThreads = 1;
const session = await InferenceSession.create(await download("onnx/model_quantized.onnx"), {
  executionProviders: ["wasm"],
});
const json = async (file: string): Promise<object> => JSON.parse(String(await download(file)));
const tokenizer = new Tokenizer(await json("tokenizer.json"), await json("tokenizer_config.json"));
const guest = await Guest.start();
const model = guest.open("openModel", {}, modelFile("precise"));

const rows = [];
for (const set of ["mtrb-restbench", "toolbench"]) {
  const queries = examplesOf(set, "test").slice(0, 90);
  const inputs = queries.map(({ query }) => {
    const { ids } = tokenizer.encode(query);
    const tensor = (values: number[]): Tensor =>
      new Tensor("int64", BigInt64Array.from(values, BigInt), [1, ids.length]);
    return {
      input_ids: tensor(ids),
      attention_mask: tensor(ids.map(() => 1)),
      token_type_ids: tensor(ids.map(() => 0)),
    };
  });
  const tokens = inputs.reduce((sum, input) => sum + input.input_ids.size, 0) / inputs.length;
  const cells = await race(
    queries.length,
    () => queries.map(({ query }) => guest.do("embed", { model, text: query })),
    async () => {
      for (const input of inputs) await session.run(input);
    },
  );
  rows.push([set, tokens.toFixed(0), ...cells]);
}
publish(
  "encoder-speed",
  table(["Queries of", "Tokens", "Toolsift", "onnxruntime-web", "Ratio"], rows),
);
