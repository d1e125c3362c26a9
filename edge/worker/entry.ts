// The Worker's entry. It hands each request to one resident Go instance, and starts another if that dies.
import { Exchange } from "./exchange.ts";
import type { Env } from "./request.ts";
import { Resident } from "./resident.ts";
import { Replayable } from "./streams.ts";

let resident: Resident | undefined;

function failure(status: number, code: string, message: string): Response {
  const headers: HeadersInit = status === 503 ? { "retry-after": "1" } : {};
  return Response.json({ error: { code, message } }, { status, headers });
}

/**
 * Linear memory can be too fragmented for a large index that a new instance would fit. So a request
 * whose instance dies is sent again, if it has changed nothing yet.
 */
async function serve(
  request: Request,
  body: Replayable,
  env: Env,
  ctx: ExecutionContext,
): Promise<Response> {
  const isUpload = request.method === "PUT";
  for (let tries = isUpload ? 2 : 3; ; ) {
    if (!resident?.alive) resident = new Resident(env);
    const serving = resident;
    const exchange = new Exchange(request, body, env);
    ctx.waitUntil(exchange.keepAlive(() => serving.fireTimer()));
    const response = await serving.handle(exchange);
    if (response) return response;
    if (--tries > 0 && !exchange.hadEffects && body.rewind()) continue;
    if (isUpload && serving.ranOutOfMemory && !exchange.hadEffects) {
      const advice = "build it beforehand with `toolsift build`, and upload the .sift file";
      return failure(413, "limit", `the upload doesn't fit the Worker's memory; ${advice}`);
    }
    return failure(
      503,
      "internal",
      "the service restarted during the request, which may have had its effect",
    );
  }
}

export default {
  async fetch(request, env, ctx) {
    const body = new Replayable(request);
    const response = await serve(request, body, env, ctx);
    // workerd resets a connection whose body is unread, and a client that is still sending loses the refusal.
    if (response.status >= 400) await body.drain();
    return response;
  },
} satisfies ExportedHandler<Env>;
