// The module's path is under core, so that trainers may import core/internal.
module github.com/toolsift/toolsift/core/train

go 1.26.0

require github.com/toolsift/toolsift v0.0.0

require (
	github.com/blevesearch/snowballstem v0.9.0 // indirect
	github.com/cespare/xxhash/v2 v2.3.0 // indirect
	github.com/h2non/filetype v1.1.3 // indirect
	github.com/tidwall/gjson v1.21.0 // indirect
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.3.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/toolsift/toolsift => ../..
