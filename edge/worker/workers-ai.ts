// Workers AI as an OpenAI-compatible endpoint. Its newer models answer in that form already.
import type { Env } from "./request.ts";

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

// The codes of errors that another attempt can't fix: a wrong model or input, a blocked account,
// and 3036, the day's allocation used up.
const PERMANENT = new Set([
  3003, 3006, 3023, 3036, 3039, 3041, 3042, 5004, 5005, 5006, 5007, 5016, 5018, 5019,
]);

/** The LLM client tries a 502 again, and not a 400. The binding puts the code before its message. */
function statusOf(message: string): number {
  const code = Number(/\b(\d{4}):/.exec(message)?.[1]);
  return PERMANENT.has(code) ? 400 : 502;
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
    const message = String(error);
    return Response.json({ error: { message } }, { status: statusOf(message) });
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
