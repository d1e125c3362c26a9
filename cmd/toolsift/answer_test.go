package main

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/internal/testkit"
)

const takings = `date,customer,city,amount
2024-01-05,Ann Lee,Oslo,10
2024-01-20,Bob Ray,Lima,45
2024-02-03,Ann Lee,Oslo,20
2024-02-11,Cy Fox,Lima,5
2024-03-09,Cy Fox,Oslo,20
2024-03-15,Ann Lee,Rome,7
`

func TestAnswersAreShownAsValues(t *testing.T) {
	table := write(t, "takings.csv", takings)
	wantText(t, succeed(t, "ask", table, "total amount by month"), "Answer:\n2024-01  55\n2024-02  25\n2024-03  27\n")
	wantText(t, succeed(t, "ask", table, "which customer has the highest total amount?"), "Answer: Bob Ray\n")
	wantText(t, succeed(t, "ask", table, "average amount"), "Answer: 17.83\n", "customer: Ann Lee")
	wantText(t, succeed(t, "ask", table, "average amount", "--json"), `"values":[17.8333333`, `"text":"17.83"`)
	questions := write(t, "q.jsonl", `{"query":"total amount","values":[107]}
		{"query":"average amount","values":[1]}
		{"query":"total amount by month","groups":{"2024-01":55,"2024-02":25,"2024-03":27}}
		{"query":"who painted the ceiling?","values":["Ann Lee"]}`)
	wantText(t, succeed(t, "eval", table, "--queries", questions), "RIGHT  WRONG  DECLINED\nall   4          50.0   25.0   25.0\n")
}

func TestNowIsTodayUnlessItIsGiven(t *testing.T) {
	table, question := write(t, "takings.csv", takings), "total amount last month"
	wantText(t, succeed(t, "ask", table, question, "--now", "2024-03-02"), "Answer: 25\n")
	dated := write(t, "q.jsonl", `{"query":"total amount last month","now":"2024-02-10"}`)
	wantText(t, succeed(t, "ask", table, "--queries", dated, "--now", "2024-03-02"), "Answer: 55\n")
	recent := write(t, "recent.csv", fmt.Sprintf("%s%d-06-15,Bob Ray,Rome,3\n", takings, time.Now().Year()-1))
	wantText(t, succeed(t, "ask", recent, "total amount last year"), "Answer: 3\n")
	fail(t, "must be a date", "ask", table, question, "--now", "soon")
}

func TestADeclinedQuestionOffersReadings(t *testing.T) {
	trails, question := testkit.Root("catalogs", "trails.csv"), "how many hard trails were closed by avalanches?"
	wantText(t, succeed(t, "ask", trails, question), "couldn't account for", `"avalanches"`, "--reading 1  ")
	offered := gjson.Get(succeed(t, "ask", trails, question, "--json"), "readings.0.reading").Str
	wantText(t, succeed(t, "ask", trails, question, "--reading", "1"), "Read as: "+offered+"\n", "Answer: ")
}

func TestATaughtWordOutlastsRebuilding(t *testing.T) {
	table, index := write(t, "takings.csv", takings), filepath.Join(t.TempDir(), "takings.sift")
	answer := func(source string, flags ...string) string {
		return gjson.Get(succeed(t, append([]string{"ask", source, "what is the lowest amount at HQ?", "--json"}, flags...)...), "text").Str
	}
	lessons := write(t, "lessons.jsonl", `{"query":"total amount at HQ","values":[50]}
		{"query":"average amount at HQ","values":[16.667]}
		{"query":"what is the highest amount at HQ?","values":[20]}
		{"query":"total amount for Ann Lee at HQ","values":[30]}
		{"query":"how much did HQ take in January 2024?","values":[10]}`)
	succeed(t, "train", table, "--examples", lessons, "-o", index)
	if before, after := answer(index, "--no-policy"), answer(index); before == "10" || after != "10" {
		t.Fatalf("got %q before and %q after", before, after)
	}
	succeed(t, "build", write(t, "takings.csv", takings+"2024-04-01,Bob Ray,Oslo,8\n2024-04-02,Di Poe,Bern,1\n"), "-o", index)
	if got := answer(index); got != "8" {
		t.Errorf("got %q from the new rows", got)
	}
}
