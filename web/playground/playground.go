// Package playground holds the playground's built files, for package edge to serve.
package playground

import "embed"

//go:embed site
var site embed.FS

// File returns one of them. The module, the model and the parser's weights aren't among them.
func File(name string) ([]byte, error) { return site.ReadFile("site/" + name) }
