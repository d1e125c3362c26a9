import { filesIn, SITE, serve } from "./site.ts";

const { url } = await serve(filesIn(SITE), Number(process.env.PORT ?? 8080));
console.log(`The playground is at ${url}`);
