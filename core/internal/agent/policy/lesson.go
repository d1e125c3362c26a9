package policy

import (
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/program"
	"github.com/toolsift/toolsift/core/internal/agent/reward"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// Lesson is a task with what is known of its answer. Answer, Values and Groups are JSON, or empty.
type Lesson struct {
	Task
	Answer, Values, Groups string
	Gold                   []int32 // sorted
}

// Reply is an answer in each of its forms.
type Reply struct {
	Answer any            // a float64, a string, a []string of ids, or nil
	Values []any          // as a person would be told it
	Groups map[string]any // a figure for each group
	Ranked bool           // the order of the values is part of the answer
}

// Said returns the reply that a program's result makes.
func Said(result *program.Result) Reply {
	return Reply{result.Answer, result.Values, result.Groups, result.Ranked}
}

// ReplyOf gives an LLM's answer its values, in which documents have their names. The cited records start
// with those that it lists, whose ids alone don't tell two sources apart.
func ReplyOf(corpus *toolbox.Corpus, answer any, cited []int32) Reply {
	reply := Reply{Answer: answer}
	ids, areIDs := answer.([]string)
	if answer != nil && !areIDs {
		reply.Values = []any{answer}
	}
	for _, record := range cited[:len(ids)] {
		reply.Values = append(reply.Values, corpus.Index.Names.At(int(record)))
	}
	return reply
}

// HasAnswer reports whether the right answer is known, in any form.
func (l *Lesson) HasAnswer() bool { return l.Answer+l.Values+l.Groups != "" }

// IsLookUp reports whether a look-up could serve the lesson: it needs few documents, and its answer is text or unknown.
func (l *Lesson) IsLookUp() bool {
	return len(l.Gold) > 0 && len(l.Gold) <= maxLookUpGold && (l.Answer == "" || l.Answer[0] == '"')
}

// Score rewards a reply to the lesson that cites some records and took some calls.
func (l *Lesson) Score(reply Reply, cited []int32, calls int) reward.Reward {
	switch {
	case l.Groups != "":
		return reward.Judged(reward.SameGroups(jsonio.String(reply.Groups), l.Groups), cited, l.Gold, calls)
	case l.Values != "":
		return reward.Judged(reply.Answer != nil && reward.SameValues(jsonio.String(reply.Values), l.Values, reply.Ranked), cited, l.Gold, calls)
	}
	score := reward.Score(jsonio.String(reply.Answer), l.Answer, cited, l.Gold, calls)
	if _, areIDs := reply.Answer.([]string); areIDs && !score.Exact && strings.HasPrefix(l.Answer, `"`) {
		return reward.Score(jsonio.String(reply.Values), l.Answer, cited, l.Gold, calls) // a name is as good as its id
	}
	return score
}

func (l *Lesson) scoreOutcome(o *Outcome) reward.Reward {
	return l.Score(o.Reply, o.Cited, len(o.Steps))
}

// isSolvedBy also asks for most of the gold documents, which rules out an answer that is right by chance.
func (l *Lesson) isSolvedBy(result *program.Result) bool {
	score := l.Score(Said(result), result.Cited, 0)
	if !l.HasAnswer() {
		return score.DocumentF1 == 1 && len(l.Gold) > maxLookUpGold
	}
	citesGold := len(l.Gold) == 0 || score.DocumentF1 > 0.5 || strings.HasPrefix(l.Answer, "[") && reward.CountGold(result.Cited, l.Gold) == len(l.Gold)
	return result.Answer != nil && score.Exact && citesGold
}
