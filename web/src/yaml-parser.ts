// Bundled as a file of its own, which is loaded only when a source is YAML.
/** @internal */
export { isAlias, isMap, isScalar, isSeq, LineCounter, parseAllDocuments, visit } from "yaml";
