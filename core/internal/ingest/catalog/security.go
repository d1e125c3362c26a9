package catalog

import (
	"strings"

	"github.com/tidwall/gjson"
)

// security says where an operation takes its credentials. A place is bearer, basic, or one such as query:api_key.
type security struct {
	choices    []string // JSON objects, from the names of schemes to their places
	parameters object   // the descriptions of the parameters that carry a credential, which often name a scope
}

func (s security) addTo(tool *object) {
	if s.choices != nil {
		tool.raw("security", "["+strings.Join(s.choices, ",")+"]")
	}
	if s.parameters.json != nil {
		tool.raw("securityParameters", s.parameters.String())
	}
}

// securityOf also returns the parameters that are left for the caller.
func (r *resolver) securityOf(op operation, parameters []component) (s security, rest []component) {
	listed := op.spec.Get("security")
	if !listed.Exists() {
		listed = r.child(r.root, "security")
	}
	isCredential := make([]bool, len(parameters))
	for _, choice := range listed.Array() {
		var schemes object
		for name := range choice.ForEach {
			own := placeOf(r.scheme(name.Str))
			if own == "" {
				continue
			}
			places := []string{own}
			for i, parameter := range parameters {
				place := parameter.Get("in").Str + ":" + parameter.Get("name").Str
				isToken := own == "bearer" && repeatsToken(place, parameter.description)
				isCredential[i] = isCredential[i] || isToken || strings.EqualFold(place, own)
				if isToken && parameter.Get("required").Bool() {
					places = append(places, place)
				}
			}
			schemes.texts(name.Str, places)
		}
		if schemes.json != nil {
			s.choices = append(s.choices, schemes.String())
		}
	}
	for i, parameter := range parameters {
		if !isCredential[i] {
			rest = append(rest, parameter)
		} else {
			s.parameters.text(parameter.Get("name").Str, parameter.description)
		}
	}
	return s, rest
}

func (r *resolver) scheme(name string) gjson.Result {
	schemes := r.child(r.root, "securityDefinitions")
	if !schemes.Exists() {
		schemes = r.descend(r.root, "components/securitySchemes")
	}
	return r.follow(r.child(r.follow(schemes), name))
}

// placeOf returns "" for a scheme that a stored secret can't meet, such as mutual TLS or digest.
func placeOf(scheme gjson.Result) string {
	kind := scheme.Get("type").Str
	if kind == "http" {
		kind = strings.ToLower(scheme.Get("scheme").Str)
	}
	switch kind {
	case "apiKey":
		return scheme.Get("in").Str + ":" + scheme.Get("name").Str
	case "basic":
		return kind
	case "bearer", "oauth2", "openIdConnect":
		return "bearer"
	}
	return ""
}

// repeatsToken reports whether a parameter is the bearer token again. RFC 6750 names that access_token.
// One that is named token could also mark a page, so its description must say that it authenticates.
func repeatsToken(place, description string) bool {
	in, name, _ := strings.Cut(strings.ToLower(place), ":")
	if in == "path" || in == "body" {
		return false
	}
	return name == "access_token" || name == "token" && strings.Contains(strings.ToLower(description), "authenticat")
}

// annotationsOf gives MCP's hints. Other methods can destroy too, as POST /chat.delete does, so they promise nothing.
func annotationsOf(method string) string {
	switch method {
	case "GET", "HEAD":
		return `{"readOnlyHint":true}`
	case "DELETE":
		return `{"readOnlyHint":false,"destructiveHint":true}`
	}
	return `{"readOnlyHint":false}`
}
