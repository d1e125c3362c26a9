// Package playground holds the playground's built files, for package edge to serve.
package playground

import "embed"

//go:embed site
var site embed.FS

// File returns one of them. The module and the model aren't among them.
func File(name string) ([]byte, error) { return site.ReadFile("site/" + name) }
