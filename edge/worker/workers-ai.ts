// Workers AI as an OpenAI-compatible endpoint. Its newer models answer in that form already.
import type { Env } from "./exchange.ts";

interface Call {
  id?: string;
  name?: string;
  arguments?: unknown;
  function?: object;
}

interface Output {
  choices?: unknown;
  response?: unknown;
  tool_calls?: Call[];
  usage?: unknown;
}

interface Inputs {
  model: string;
  tools?: { function: { parameters: { properties: Record<string, { description?: string }> } } }[];
}

export async function chat(ai: Env["AI"], { model, ...inputs }: Inputs): Promise<Response> {
  // The input schema of its older models requires a description of every parameter.
  for (const tool of inputs.tools ?? [])
    for (const [name, parameter] of Object.entries(tool.function.parameters.properties))
      parameter.description ??= name;
  let output: Output;
  try {
    output = (await ai.run(model, inputs)) as Output;
  } catch (error) {
    return Response.json({ error: { message: String(error) } }, { status: 502 });
  }
  if (output.choices) return Response.json(output);
  // The binding parses a response that is JSON.
  const text = output.response ?? "";
  const message = {
    content: typeof text === "string" ? text : JSON.stringify(text),
    tool_calls: output.tool_calls?.map((call) => ({
      id: call.id,
      function: call.function ?? call,
    })),
  };
  return Response.json({ choices: [{ message }], usage: output.usage });
}
