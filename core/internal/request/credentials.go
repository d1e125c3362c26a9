package request

import (
	"encoding/base64"
	"strings"

	"github.com/tidwall/gjson"
)

// A shorter secret would match ordinary text.
const minSecretBytes = 8

// addSettings adds the operator's headers, and the first of the operation's choices of credentials that is complete.
// With none the request still goes, since the headers may hold what it needs.
func (b *builder) addSettings(api API) {
	for name, value := range api.Headers {
		b.setHeader(name, value)
		for _, word := range []string{"auth", "key", "token", "secret", "cookie"} {
			if strings.Contains(strings.ToLower(name), word) {
				b.addSecret(value[strings.LastIndexByte(value, ' ')+1:])
				break
			}
		}
	}
	isMet := false
	for _, choice := range b.operation.Get("security").Array() {
		isChosen := !isMet
		choice.ForEach(func(scheme, _ gjson.Result) bool {
			isChosen = isChosen && api.Credentials[scheme.Str] != ""
			return true
		})
		isMet = isMet || isChosen
		choice.ForEach(func(scheme, places gjson.Result) bool {
			for _, place := range places.Array() {
				b.taken[place.Str] = true
				if isChosen {
					b.addCredential(place.Str, api.Credentials[scheme.Str])
				}
			}
			return true
		})
	}
}

func (b *builder) addCredential(place, secret string) {
	b.addSecret(secret)
	switch in, name, _ := strings.Cut(place, ":"); in {
	case "bearer":
		b.setHeader("authorization", "Bearer "+strings.TrimPrefix(secret, "Bearer "))
	case "basic":
		encoded := base64.StdEncoding.EncodeToString([]byte(secret))
		b.addSecret(encoded)
		b.setHeader("authorization", "Basic "+encoded)
	case "header":
		b.setHeader(name, secret)
	case "cookie":
		// A server gave this value, and expects it back unescaped.
		b.cookies = append(b.cookies, escape(name, "")+"="+escape(secret, "%+/=:"))
	default:
		b.addSecret(escape(secret, ""))
		b.add(in, name, stringOf(secret), gjson.Result{})
	}
}

func (b *builder) addSecret(secret string) {
	if len(secret) >= minSecretBytes {
		b.Secrets = append(b.Secrets, secret)
	}
}
