package core_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

const tickets = `ticket,opened_at,closed_on,owner,device,hours
T-1,2024-02-29,2024-04-02,Ann,Laptop,2
T-2,2024-03-05,2024-04-09,Bob,Printer,7
T-3,2024-03-05,2024-05-01,,Laptop,4
T-4,2024-05-03,2024-06-11,Bob,Phone,6
`

// askTickets runs the likeliest reading, however sure the policy is.
func askTickets(t *testing.T, question string, others ...core.Source) core.Answer {
	ix := build(fastmodel.Model(), append(others, source("tickets.csv", tickets))...)
	return testkit.Must(ix.Ask(t.Context(), question, core.AskOptions{Now: "2024-03-31", Reading: 1}))
}

func TestAnUnrelatedFilesRowsDoNotCount(t *testing.T) {
	unrelated := source("birds.csv", "bird,wingspan\nWren,15\nKite,180\n")
	related := source("new.csv", "ticket,opened_at,hours\nT-5,2024-06-01,1\n")
	for _, c := range []struct {
		question string
		other    core.Source
		want     float64
	}{
		{"how many have no owner", unrelated, 1},
		{"what percentage are for a laptop", unrelated, 50},
		{"how many have no owner", related, 2},
		{"what percentage are for a laptop", related, 40},
	} {
		if got := askTickets(t, c.question, c.other); got.Answer != c.want {
			t.Errorf("%q with %s: got %v, read as %s", c.question, c.other.Label, got.Answer, got.Reading)
		}
	}
}

func TestAPeriodIsOfTheDateThatIsNamed(t *testing.T) {
	for question, want := range map[string]string{
		"number of tickets opened per month": "map[2024-02:1 2024-03:2 2024-05:1]",
		"number of tickets closed per month": "map[2024-04:2 2024-05:1 2024-06:1]",
	} {
		if got := askTickets(t, question); fmt.Sprint(got.Groups) != want {
			t.Errorf("%q: got %v, read as %s", question, got.Groups, got.Reading)
		}
	}
}

func TestADateThatReadsTwoWaysIsOfferedBothWays(t *testing.T) {
	ix := build(fastmodel.Model(), source("tickets.csv", tickets))
	got := testkit.Must(ix.Ask(t.Context(), "how many tickets were opened on 05/03/2024", core.AskOptions{}))
	offered := fmt.Sprint(got.Readings)
	hasBoth := strings.Contains(offered, "2024-03-05") && strings.Contains(offered, "2024-05-03")
	if got.Answer != nil || !hasBoth || !slices.Equal(got.Unread, []string{"05/03/2024"}) {
		t.Errorf("got %v, with %q unread, and the readings %s", got.Answer, got.Unread, offered)
	}
}

func TestThePastMonthStartsInTheMonthBefore(t *testing.T) {
	if got := askTickets(t, "how many tickets were opened in the past month"); got.Answer != 3.0 {
		t.Errorf("got %v, read as %s", got.Answer, got.Reading)
	}
}

func TestANoteSaysWhenADifferenceIsTheOtherWay(t *testing.T) {
	got := askTickets(t, "how many more hours does Ann have than Bob")
	if got.Answer != 11.0 || !slices.Contains(got.Notes, `the figure is lower where owner is "Ann" than where owner is "Bob"`) {
		t.Errorf("got %v with the notes %q, read as %s", got.Answer, got.Notes, got.Reading)
	}
}

func TestANoteNamesAValueThatWasGuessed(t *testing.T) {
	ix := build(fastmodel.Model(), source("tickets.csv", tickets))
	got := testkit.Must(ix.Ask(t.Context(), "how many tickets are for a notebook", core.AskOptions{}))
	if !slices.Contains(got.Notes, `"notebook" is taken to mean Laptop`) {
		t.Errorf("got %v with the notes %q, read as %s", got.Answer, got.Notes, got.Reading)
	}
}

func TestACommonWordThatReadsAsAConditionIsNotPassedOverQuietly(t *testing.T) {
	for question, word := range map[string]string{"average hours for women": "women", "total hours at night": "night", "how many hours in total": ""} {
		got := testkit.Must(build(fastmodel.Model(), source("tickets.csv", tickets)).Ask(t.Context(), question, core.AskOptions{}))
		told := strings.Join(slices.Concat(got.Notes, got.Unread), " ")
		if word == "" && strings.Contains(told, "no condition") || !strings.Contains(told, word) {
			t.Errorf("%s: got %v with %q, read as %s", question, got.Answer, told, got.Reading)
		}
	}
}
