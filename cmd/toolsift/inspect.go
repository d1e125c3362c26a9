package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

func inspectCommand(out *console) *cobra.Command {
	e := &loader{out: out, skipModel: true}
	var id string
	var list, fields, asJSON bool
	command := &cobra.Command{
		Use:   "inspect SOURCE...",
		Short: "Show what an index or a catalog holds",
		Example: `  toolsift inspect tools.sift
  toolsift inspect catalogs/trails.csv --fields
  toolsift inspect openapi.yaml --list
  toolsift inspect openapi.yaml --id "GET /pets/{id}"`,
		Args: needs(),
		RunE: func(command *cobra.Command, args []string) error {
			e.documents = fields
			ix, err := e.load(command.Context(), args)
			switch {
			case err != nil:
				return err
			case id != "":
				return printRecord(command.Context(), out, ix, keyOf(ix, id), asJSON)
			case list:
				return printRecords(command.Context(), out, ix, asJSON)
			case fields:
				return printFields(command.Context(), out, ix, asJSON)
			case asJSON:
				return out.json(ix.Info())
			}
			printInfo(out, ix.Info())
			return nil
		},
	}
	flags := command.Flags()
	flags.BoolVar(&list, "list", false, "list every record")
	flags.BoolVar(&fields, "fields", false, "list the documents' fields, with their types and values")
	flags.StringVar(&id, "id", "", "print the record with this `ID` or name, or LABEL=ID")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	e.addFlags(command)
	return command
}

func printRecord(ctx context.Context, out *console, ix engine.Index, key core.Key, asJSON bool) error {
	record, err := ix.Get(ctx, key)
	if errors.Is(err, core.ErrNotFound) {
		record, err = recordByName(ctx, ix, key)
	}
	if err != nil {
		return err
	}
	if asJSON {
		return out.json(record)
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(record.JSON), "", "  "); err != nil {
		return err
	}
	out.line("%s", indented.String())
	return nil
}

// recordByName returns the one record whose name is the key's ID.
func recordByName(ctx context.Context, ix engine.Index, key core.Key) (core.Record, error) {
	records, err := ix.List(ctx, 0, 0)
	records = slices.DeleteFunc(records, func(r core.Record) bool {
		otherSource := key.Source != "" && r.Source != key.Source
		return r.Name != key.ID || otherSource
	})
	switch {
	case err != nil:
		return core.Record{}, err
	case len(records) == 0:
		return core.Record{}, inFile(key.Source, core.ErrNotFound.Errorf("there is no record with the id or name %q", key.ID))
	case len(records) > 1:
		return core.Record{}, fmt.Errorf("%d records have the name %q; give an id, such as %q", len(records), key.ID, records[0].Source+"="+records[0].ID)
	}
	return records[0], nil
}

func printRecords(ctx context.Context, out *console, ix engine.Index, asJSON bool) error {
	records, err := ix.List(ctx, 0, 0)
	if err != nil {
		return err
	}
	rows := [][]string{{"ID", "SOURCE", "DESCRIPTION"}}
	for _, record := range records {
		if !asJSON {
			rows = append(rows, []string{record.ID, record.Source, record.Description()})
		} else if err := out.json(record); err != nil {
			return err
		}
	}
	if !asJSON {
		out.table(rows, true)
	}
	return nil
}

func printFields(ctx context.Context, out *console, ix engine.Index, asJSON bool) error {
	fields, err := ix.Fields(ctx)
	if err != nil {
		return err
	} else if asJSON {
		return out.json(fields)
	}
	rows := [][]string{{"FIELD", "TYPE", "DOCUMENTS", "VALUES"}}
	for _, f := range fields {
		values := ""
		if f.Distinct > 0 {
			values = fmt.Sprintf("%d: %s", f.Distinct, strings.Join(f.Commonest, "; "))
		} else if f.Min != nil {
			values = plainValue(f.Min) + " to " + plainValue(f.Max)
		}
		rows = append(rows, []string{f.Name, f.Type, strconv.Itoa(f.Documents), values})
	}
	out.table(rows, true)
	return nil
}

func plainValue(value any) string {
	if x, isNumber := value.(float64); isNumber {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

func printInfo(out *console, info core.Info) {
	model := modelOf(info)
	if info.Model != nil {
		model += ", " + count(info.Dims, "dimension") + ", fingerprint " + info.Model.Fingerprint
	}
	out.table([][]string{
		{"Records", contents(info)},
		{"Tokens", "about " + strconv.Itoa(info.Tokens)},
		{"Model", model},
		{"Policy", policyOf(info)},
		{"Size", size(info.Bytes)},
	}, false)
	rows := [][]string{{"SOURCE", "FORMAT", "RECORDS"}}
	for _, source := range info.Sources {
		rows = append(rows, []string{source.Label, source.Format, strconv.Itoa(source.Records)})
	}
	out.line("")
	out.table(rows, false)
}
