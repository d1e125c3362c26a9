// What every platform's entry exports.
export type { Asking } from "./asking.ts";
export { clearCache } from "./cache.ts";
export type { API, CallOptions, OperationReply, OperationRequest } from "./calls.ts";
export { chatEndpoint, type Endpoint, embeddingEndpoint } from "./endpoints.ts";
export type { BuildOptions, Engine, OpenOptions, StartOptions } from "./engine.ts";
export { type ErrorCode, ToolsiftError } from "./errors.ts";
export type { Examples, Index } from "./search-index.ts";
export type { Sources } from "./sources.ts";
export type { Toolbox } from "./toolbox.ts";
export type * from "./types.ts";
