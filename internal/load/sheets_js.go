package load

import (
	"errors"

	"github.com/toolsift/toolsift/core"
)

// The library that reads workbooks is left out of the Worker, whose size is limited.
func readSheets(core.Source) ([]core.Source, error) {
	return nil, errors.New("a Worker reads no workbooks; send its sheets as CSV, or an index that toolsift build made of it")
}
