//go:build js

package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

// workersAI stands for the AI binding, which operations.ts makes look like an OpenAI-compatible endpoint.
const workersAI = "https://workers-ai.invalid/v1"

// fetcher is an http.RoundTripper over the Worker's fetch.
type fetcher struct{}

func (fetcher) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	var err error
	if r.Body != nil {
		defer r.Body.Close()
		body, err = io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
	}
	headers := map[string]any{}
	for name, values := range r.Header {
		headers[name] = strings.Join(values, ", ")
	}
	operation, address := "fetch", r.URL.String()
	if strings.HasPrefix(address, workersAI) {
		operation = "chat"
	}
	reply, err := await(r.Context(), operation, arrayOf(body), address, r.Method, headers)
	if err != nil {
		return nil, err
	}
	status := reply.Get("status").Int()
	response := &http.Response{
		StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)), Header: http.Header{}, Request: r,
		Body: &stream{ctx: r.Context(), inflow: reply.Get("body")}, ContentLength: -1,
	}
	for i, pairs := 0, reply.Get("headers"); i < pairs.Length(); i++ {
		response.Header.Add(pairs.Index(i).Index(0).String(), pairs.Index(i).Index(1).String())
	}
	return response, nil
}
