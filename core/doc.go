// Package core is the Toolsift engine. It finds the few tools that a request needs among thousands.
//
// [Build] makes an [Index] from catalogs, [Index.Bytes] is its .sift file, and [Open] reads one back.
// An Index never changes and is safe for concurrent use; [Index.Update] and [Index.Align] return a new one.
//
// The package does no I/O and reads no clock, so it runs unchanged in WebAssembly. Its types carry
// the JSON names that package protocol uses.
package core
