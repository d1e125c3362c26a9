// What to check when an endpoint fails. The Go client gives the same advice.
import { messageOf } from "./errors.ts";

export const CHECK_URL = "check that the URL is the API's base, which usually ends in /v1";
const CHECK_MODEL = "check the model's name, and that the server has that model";
const CHECK_KEY = "check the API key";
const CHECK_SERVER = "check that the server is running, and the URL's host and port";
const PROBE_MILLISECONDS = 2000;

// Servers disagree on the status of these causes, so their words decide. The first match counts.
const BY_WORDS: [RegExp, string][] = [
  [
    /context[ _](size|length|window)|prompt is too long|input token count/i,
    "give the model a larger context, or use one that has it",
  ],
  [
    /(not support|n't support|unsupported).{0,20}\b(tool|function)|\btool.{0,30}(requires|not supported)/i,
    "use a model that can call tools, and turn tool calls on in the server",
  ],
  [/loading model|model.{0,60}\bloading/i, "the model is still loading, so try again soon"],
  [
    /\bmodel.{0,100}(not found|not exist|is required)|(unknown|invalid|no such|provide a) model/i,
    CHECK_MODEL,
  ],
  [/api[ _-]?key/i, CHECK_KEY],
];

function byStatus(status: number, isPage: boolean): string | undefined {
  if (status === 401) return CHECK_KEY;
  if (status === 403) return `${CHECK_KEY}, and that it may use this model`;
  if (status === 429) return "try again later, or check the account's quota";
  if (status >= 500) return "check the server's log, or try again later";
  return isPage || status < 400 || status === 404 || status === 405 ? CHECK_URL : undefined;
}

/** Explains an answer that isn't the one wanted, given the server's own words. */
export function explainAnswer(status: number, said: string): string {
  // A browser hides a redirect's status.
  if (status === 0 || (status >= 300 && status < 400))
    return "answered with a redirect, which isn't followed; check the URL, and whether it needs https";
  const isPage = said.startsWith("<");
  const words = isPage ? "" : said;
  const advice = BY_WORDS.find(([pattern]) => pattern.test(words))?.[1] ?? byStatus(status, isPage);
  const quoted = said && `: ${said.replace(/\s+/g, " ").slice(0, 200).replace(/\.$/, "")}`;
  const answer = `answered ${status}${isPage ? " with a web page" : quoted}`;
  return advice ? `${answer}; ${advice}` : answer;
}

export const explainTimeout = (milliseconds: number): string =>
  `didn't answer within ${milliseconds / 1000} s; check that the server isn't stuck or still loading the model, or allow a longer time-out`;

const isLoopback = ({ hostname }: URL): boolean =>
  /^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/.test(hostname);

/** A request that needs no CORS succeeds whenever the server is there. It carries no key. */
function isListening({ origin, pathname }: URL, given?: AbortSignal): Promise<boolean> {
  const late = AbortSignal.timeout(PROBE_MILLISECONDS);
  const signal = given ? AbortSignal.any([given, late]) : late;
  const probe = { method: "HEAD", mode: "no-cors", credentials: "omit", signal } as const;
  return fetch(origin + pathname, probe).then(
    () => true,
    () => false,
  );
}

/** Explains a failed `fetch`. A browser gives one error for every cause, so this tells them apart. */
export async function explainNoAnswer(
  url: URL,
  error: unknown,
  signal?: AbortSignal,
): Promise<string> {
  const page = globalThis.location?.origin;
  const unreached = `can't be reached at ${url.host}`;
  if (!page) {
    const cause = (error as Error | undefined)?.cause as { code?: string } | undefined;
    return `${unreached} (${cause?.code ?? messageOf(cause ?? error)}); ${CHECK_SERVER}`;
  }
  if (page !== url.origin && (await isListening(url, signal)))
    return `is running, but the browser got no answer that this page may read; check that the server allows the origin ${page} (CORS), and then the URL's path and the API key`;
  if (page.startsWith("https:") && url.protocol === "http:" && !isLoopback(url))
    return `${unreached}, since browsers block http from an https page (mixed content); use an https URL, or a server on localhost`;
  const needsConsent = isLoopback(url) && URL.canParse(page) && !isLoopback(new URL(page));
  const consent = needsConsent ? ", and that the browser lets this page use the local network" : "";
  return `${unreached}; ${CHECK_SERVER}${consent}`;
}
