//go:build !js

package load

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Only a heading of this level or a higher one can be a page's title.
const titleLevel = 2

// blockParser leaves inline markup as it is written.
var blockParser = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))

// openingHeading returns the heading that a Markdown page starts with, after any HTML comments, or "" if it has none.
func openingHeading(page []byte) string {
	block := blockParser.Parse(text.NewReader(page)).FirstChild()
	for isComment(block) {
		block = block.NextSibling()
	}
	heading, isHeading := block.(*ast.Heading)
	if !isHeading || heading.Level > titleLevel {
		return ""
	}
	return strings.ReplaceAll(string(heading.Lines().Value(page)), "\n", " ")
}

func isComment(block ast.Node) bool {
	html, isHTML := block.(*ast.HTMLBlock)
	return isHTML && html.HTMLBlockType == ast.HTMLBlockType2
}
