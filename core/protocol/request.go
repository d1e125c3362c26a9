package protocol

import "github.com/toolsift/toolsift/core"

type requestParams struct {
	getParams
	core.API
	Arguments core.RawJSON `json:"arguments"`
}

func request(_ call, ix *core.Index, p requestParams) (any, error) {
	record, err := ix.Get(p.Key)
	if err != nil {
		return nil, err
	}
	return record.Request(p.Arguments, p.API)
}
