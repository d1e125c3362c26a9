package core

import "github.com/toolsift/toolsift/core/internal/request"

// API says where the operations of an OpenAPI document are sent. It is a struct of these fields:
//
//	URL         string            // what the document's paths are appended to
//	Headers     map[string]string // sent with every request, in place of any argument for them
//	Credentials map[string]string // by the name of a security scheme: a key, a token, or user:password
type API = request.API

// Request is an HTTP request for a host to send. It is a struct of these fields:
//
//	Method  string
//	URL     string
//	Headers map[string]string // by names in lower case
//	Body    string
//	Secrets []string          // the credentials as they are sent, to keep out of what a model or a log gets
type Request = request.Request

// Request builds the request that calls an OpenAPI operation, and sends nothing. The arguments are a JSON object
// for the record's input schema. None of them can change the host, leave its path segment or add a header.
func (r Record) Request(arguments RawJSON, api API) (*Request, error) {
	return request.Build(string(r.JSON), string(arguments), api)
}
