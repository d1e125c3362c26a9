//go:build !noparserweights

package parser

import _ "embed" // for the default weights

//go:embed default.bin
var defaultFile []byte
