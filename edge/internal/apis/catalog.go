// Package apis indexes the operations of the config's HTTP APIs, and sends the requests that core builds for them.
package apis

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// Catalog is what an API offers.
type Catalog struct {
	Tools    []byte // a tools/list result
	Guarded  []Route
	Warnings []string
}

// ReadCatalog returns the operations that an API offers. They come from its spec or,
// where it has none or there are no files, from the records of the index that have its name as their source.
func ReadCatalog(ctx context.Context, name string, api config.API, settings config.ToolSettings, indexed []core.Record) (_ Catalog, err error) {
	var warnings []string
	records := slices.DeleteFunc(slices.Clone(indexed), func(record core.Record) bool { return record.Source != name })
	if api.Spec != "" && hasFiles {
		records, warnings, err = readSpec(ctx, api.Spec)
		if err != nil {
			return Catalog{}, err
		}
	} else if len(records) == 0 {
		return Catalog{}, fmt.Errorf(missingSpec, name)
	}
	if err := check(records, api); err != nil {
		return Catalog{}, err
	}
	var tools []string
	for _, record := range records {
		if api.Offers(record.ID, record.Name) {
			tools = append(tools, withGroup(record, name))
		}
	}
	return Catalog{
		Tools:    []byte(`{"tools":[` + strings.Join(tools, ",") + "]}"),
		Guarded:  guardedRoutes(records, api, settings),
		Warnings: append(warnings, unmatched(records, api)...),
	}, nil
}

// check refuses what isn't an OpenAPI document, and credentials that would never be sent.
func check(records []core.Record, api config.API) error {
	schemes := map[string]bool{}
	for _, record := range records {
		operation := gjson.Parse(string(record.JSON))
		if !operation.Get("method").Exists() || !operation.Get("in").Exists() {
			return fmt.Errorf("%q is no OpenAPI operation", record.ID)
		} else if !operation.Get("annotations").Exists() {
			return fmt.Errorf("an earlier release indexed %q without its security schemes; build the index again from the OpenAPI document", record.ID)
		}
		for _, choice := range operation.Get("security").Array() {
			for scheme := range choice.Map() {
				schemes[scheme] = true
			}
		}
	}
	for _, scheme := range slices.Sorted(maps.Keys(api.Credentials)) {
		if !schemes[scheme] {
			return fmt.Errorf(`no operation uses the security scheme %q; they use %q, and "headers" can send anything else`, scheme, slices.Sorted(maps.Keys(schemes)))
		}
	}
	return nil
}

func unmatched(records []core.Record, api config.API) (warnings []string) {
	var ids, names []string
	for _, record := range records {
		ids, names = append(ids, record.ID), append(names, record.Name)
	}
	restrictions := config.Restrictions{Include: [][]string{api.IncludeTools}, Exclude: api.ExcludeTools}
	byName := config.Restrictions{Mentioned: api.Mentioned}.Unmatched(names)
	for _, pattern := range append(restrictions.Unmatched(append(ids, names...)), byName...) {
		warnings = append(warnings, fmt.Sprintf("the pattern %q matches no operation", pattern))
	}
	return warnings
}

// withGroup makes the API's name the operation's group, which by default would end at the first dot.
func withGroup(record core.Record, name string) string {
	if !strings.Contains(name, ".") {
		return string(record.JSON)
	}
	return `{"group":` + jsonio.String(name) + "," + string(record.JSON[1:])
}
