// The service worker. It keeps the site's own files, and serves them when the network can't.
interface WaitingEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

declare const FILES: string[];
declare const clients: { claim(): Promise<void> };
declare function skipWaiting(): Promise<void>;

const CACHE = `toolsift-playground ${location.pathname}`;
// A file that has a copy comes from there once the network has sent nothing for this long.
const PATIENCE_MILLISECONDS = 2500;
const urlOf = (file: string): string => new URL(file, location.href).href;
const urls = FILES.map(urlOf);
// This one is large, so it is kept only once it has been used.
const PRECISE = urlOf("precise.siftmodel.bin");

// Once the network has failed, the rest of that visit doesn't wait for it file by file.
let isDown = false;

/** Fetches a whole file, and rejects if the server fails or stalls. */
async function fetchWhole(request: Request): Promise<Response> {
  const stop = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const wait = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => stop.abort(), PATIENCE_MILLISECONDS);
  };
  try {
    wait();
    const response = await fetch(request, { signal: stop.signal });
    if (response.status >= 500) throw new Error(`the server answered ${response.status}`);
    const reader = response.clone().body?.getReader();
    while ((await reader?.read())?.value) wait();
    return response;
  } finally {
    clearTimeout(timer);
  }
}

async function networkFirst(event: WaitingEvent, url: string): Promise<Response> {
  const { request } = event;
  if (request.mode === "navigate") isDown = false;
  const cache = await caches.open(CACHE).catch(() => undefined);
  const copy = await cache?.match(url, { ignoreVary: true });
  if (copy && isDown) return copy;
  try {
    const response = await (copy ? fetchWhole(request) : fetch(request));
    if (cache && response.ok) event.waitUntil(cache.put(url, response.clone()).catch(() => {}));
    return response;
  } catch {
    isDown = true;
    return copy ?? Response.error();
  }
}

addEventListener("install", (event) => {
  const keep = caches.open(CACHE).then((cache) => cache.addAll(urls));
  (event as WaitingEvent).waitUntil(keep.then(skipWaiting));
});

addEventListener("activate", (event) => (event as WaitingEvent).waitUntil(clients.claim()));

addEventListener("fetch", (event) => {
  const { request } = event as WaitingEvent;
  const url = request.url.replace(/[?#].*/, "").replace(/index\.html$/, "");
  if (!urls.includes(url) && url !== PRECISE) return;
  (event as WaitingEvent).respondWith(networkFirst(event as WaitingEvent, url));
});

export {};
