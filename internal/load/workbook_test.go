package load

import (
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestEachSheetIsASource(t *testing.T) {
	book := excelize.NewFile()
	fill := func(sheet, cell string, row ...any) {
		testkit.Must(book.NewSheet(sheet))
		if err := book.SetSheetRow(sheet, cell, &row); err != nil {
			t.Fatal(err)
		}
	}
	sheets := func() ([]core.Source, error) {
		return Sheets(core.Source{Label: "b.xlsx", Data: testkit.Must(book.WriteToBuffer()).Bytes()})
	}
	_, err := sheets()
	testkit.WantError(t, err, core.ErrInvalid, "no sheet")

	fill("Sales", "A1", "day", "price", "code", "paid", "note")
	fill("Sales", "A2", time.Date(2024, 3, 5, 0, 0, 0, 0, time.UTC), 1234.5600000000002, "1.10", true)
	rounded := testkit.Must(book.NewStyle(&excelize.Style{CustomNumFmt: new(`#,##0 "days"`)}))
	if err := book.SetCellStyle("Sales", "B2", "B2", rounded); err != nil {
		t.Fatal(err)
	}
	const want = `"day","price","code","paid","note"` + "\n" + `"2024-03-05","1234.56","1.10","true",` + "\n"
	if got := testkit.Must(sheets()); len(got) != 1 || got[0].Label != "b.xlsx" || string(got[0].Data) != want {
		t.Errorf("got %s: %s", got[0].Label, got[0].Data)
	}

	fill("Staff", "A1", "who")
	fill("Staff", "A2", `Jo "J", junior`)
	got := testkit.Must(sheets())
	ix := testkit.Must(core.Build(t.Context(), core.BuildOptions{Sources: got}))
	if got[1].Label != "b.xlsx/Staff" || ix.Info().Documents != 2 {
		t.Errorf("got %+v", ix.Info())
	}
}
