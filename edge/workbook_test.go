package edge_test

import (
	"bytes"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/xuri/excelize/v2"

	"github.com/toolsift/toolsift/edge"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestAWorkbookIsUploadedAsItsSheets(t *testing.T) {
	const token = "a-token-for-everything"
	t.Setenv("TOOLSIFT_TOKEN", token)
	book := excelize.NewFile()
	for _, sheet := range []string{"May", "June"} {
		testkit.Must(book.NewSheet(sheet))
		if err := book.SetSheetCol(sheet, "A1", &[]any{"cost", 4, 7}); err != nil {
			t.Fatal(err)
		}
	}
	data := testkit.Must(book.WriteToBuffer()).Bytes()
	handler := testkit.Must(edge.New(t.Context(), edge.Options{DataDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler)}))
	defer handler.Close()
	put := func(path string) string {
		request, reply := httptest.NewRequest("PUT", path, bytes.NewReader(data)), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+token)
		handler.ServeHTTP(reply, request)
		return reply.Body.String()
	}
	if reply := put("/v1/indexes/costs"); gjson.Get(reply, "info.documents").Int() != 4 || !strings.Contains(reply, "/June") {
		t.Errorf("got %s", reply)
	}
	if reply := put("/v1/indexes/costs/sources/one"); !strings.Contains(reply, "has 2 sheets") {
		t.Errorf("got %s", reply)
	}
}
