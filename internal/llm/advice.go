package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// What to check when an endpoint fails. The JavaScript client gives the same advice.
const (
	checkURL    = "check that the URL is the API's base, which usually ends in /v1"
	checkKey    = "check the API key"
	checkServer = "check that the server is running, and the URL's host and port"
	checkStuck  = "check that the server isn't stuck or still loading the model, or allow a longer time-out"
)

// Servers disagree on the status of these causes, so their words decide. The first match counts.
// The patterns are compiled on a failure, so that no program pays for them as it starts.
var adviceByWords = []struct{ pattern, advice string }{
	{`context[ _](size|length|window)|prompt is too long|input token count`, "give the model a larger context, or use one that has it"},
	{
		`(not support|n't support|unsupported).{0,20}\b(tool|function)|\btool.{0,30}(requires|not supported)`,
		"use a model that can call tools, and turn tool calls on in the server",
	},
	{`loading model|model.{0,60}\bloading`, "the model is still loading, so try again soon"},
	{
		`\bmodel.{0,100}(not found|not exist|is required)|(unknown|invalid|no such|provide a) model`,
		"check the model's name, and that the server has that model",
	},
	{`api[ _-]?key`, checkKey},
}

// reasonIn returns the server's own words for a failure, wherever its kind of server puts them.
func reasonIn(body []byte) string {
	reason := string(body)
	if gjson.ValidBytes(body) {
		at := func(path string) string { return gjson.GetBytes(body, path).Str }
		reason = cmp.Or(at("error.message"), at("0.error.message"), at("error"), at("message"), at("detail"), reason)
	}
	return strings.TrimSpace(reason)
}

// explainAnswer describes an answer that isn't a chat completion, given the server's own words.
func explainAnswer(response *http.Response, said string) error {
	status, answer := response.StatusCode, "the LLM answered "+response.Status
	advice := adviceByStatus(status)
	switch {
	case status/100 == 3:
		return errors.New("the LLM answered with a redirect, which isn't followed; check the URL, and whether it needs https")
	case strings.HasPrefix(said, "<"):
		answer, advice = answer+" with a web page", cmp.Or(advice, checkURL)
	case said != "":
		answer, advice = fmt.Sprintf("%s: %.200q", answer, said), cmp.Or(adviceFor(said), advice)
	}
	if advice == "" {
		return errors.New(answer)
	}
	return errors.New(answer + "; " + advice)
}

func adviceFor(said string) string {
	for _, cause := range adviceByWords {
		if regexp.MustCompile("(?i)" + cause.pattern).MatchString(said) {
			return cause.advice
		}
	}
	return ""
}

func adviceByStatus(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return checkKey
	case status == http.StatusForbidden:
		return checkKey + ", and that it may use this model"
	case status == http.StatusTooManyRequests:
		return "try again later, or check the account's quota"
	case status >= http.StatusInternalServerError:
		return "check the server's log, or try again later"
	case status < http.StatusBadRequest, status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return checkURL
	}
	return ""
}
