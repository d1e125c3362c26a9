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
const urls = FILES.map((file) => new URL(file, location.href).href);

async function networkFirst(request: Request, url: string): Promise<Response> {
  const cache = await caches.open(CACHE).catch(() => undefined);
  try {
    const response = await fetch(request);
    if (response.ok) cache?.put(url, response.clone()).catch(() => {});
    return response;
  } catch {
    return (await cache?.match(url, { ignoreVary: true })) ?? Response.error();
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
  if (urls.includes(url)) (event as WaitingEvent).respondWith(networkFirst(request, url));
});

export {};
