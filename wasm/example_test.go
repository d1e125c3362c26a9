package wasm_test

import (
	"context"
	"fmt"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/wasm"
)

func Example() {
	ctx := context.Background()
	runtime, err := wasm.New(ctx, wasm.Options{MaxMemory: 128 << 20})
	if err != nil {
		panic(err)
	}
	defer runtime.Close(ctx)

	tools := `[{"name": "get_forecast", "description": "Tomorrow's weather for a city"}, {"name": "send_invoice"}]`
	index, err := runtime.Build(ctx, core.BuildOptions{Model: fastmodel.Model(), Sources: []core.Source{{Label: "demo", Data: []byte(tools)}}})
	if err != nil {
		panic(err)
	}
	result, err := index.Search(ctx, "will it rain?", core.SearchOptions{K: 1})
	fmt.Println(result.Hits[0].Name, err)
	// Output: get_forecast <nil>
}
