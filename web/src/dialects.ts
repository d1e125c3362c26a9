// Code generated from core/internal/ingest/catalog/dialects.go. DO NOT EDIT.

/** The keys under which a tool may have its input schema. */
// biome-ignore format: generated
export const SCHEMA_KEYS = ["inputSchema", "input_schema", "parameters", "parametersJsonSchema", "parameters_json_schema"];

/** The keys under which a tool's whole definition may be nested. */
// biome-ignore format: generated
export const WRAPPER_KEYS = ["function", "custom"];
