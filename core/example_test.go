package core_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
)

func Example() {
	catalog := `{"tools": [
		{"name": "search_customers", "description": "Look customers up by name"},
		{"name": "issue_refund", "description": "Return a payment", "inputSchema": {"properties": {"customer_id": {}}, "required": ["customer_id"]}},
		{"name": "get_forecast", "description": "Tomorrow's weather for a city"}]}`
	index, err := core.Build(context.Background(), core.BuildOptions{
		Sources: []core.Source{{Label: "shop.json", Data: []byte(catalog)}},
		Model:   fastmodel.Model(),
	})
	if err != nil {
		panic(err)
	}
	result, err := index.Search("give Ana her money back", core.SearchOptions{K: 2})
	if err != nil {
		panic(err)
	}
	for _, hit := range result.Hits {
		fmt.Println(hit.Name)
	}
	// Output:
	// issue_refund
	// search_customers
}

func ExampleError() {
	_, err := core.Build(context.Background(), core.BuildOptions{Sources: []core.Source{{Label: "a.json", Data: []byte("[\n{\"name\" 1}]")}}})
	if failure, ok := errors.AsType[*core.Error](err); ok && errors.Is(err, core.ErrInvalid) {
		fmt.Println(failure.Source, failure.Line, failure.Column)
	}
	// Output: a.json 2 9
}
