package request

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// overrides are the names by which servers let a request name another method than its own. They are spelt with
// hyphens, since servers take an underscore for one in a header, and a dot for an underscore in a parameter.
const overrides = " x-http-method-override x-http-method x-method-override -method $httpmethod "

// refuseOverride keeps an argument from changing the method, which is what an operation's approval goes by.
func (b *builder) refuseOverride(name string) {
	plain, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(name)), "[")
	plain = strings.ReplaceAll(strings.ReplaceAll(plain, "_", "-"), ".", "-")
	if strings.Contains(overrides, " "+plain+" ") {
		b.fail("an argument can't set %.100q, which would change the request's method", name)
	}
}

// refuseOverridesIn checks the fields of a body that is one argument.
func (b *builder) refuseOverridesIn(body gjson.Result, isForm bool) {
	body.ForEach(func(key, _ gjson.Result) bool {
		b.refuseOverride(key.Str)
		return true
	})
	if !isForm {
		return
	}
	for _, pair := range strings.Split(body.Str, "&") {
		name, _, _ := strings.Cut(pair, "=")
		parts := strings.Split(escapeLonePercents(strings.ReplaceAll(name, "+", " ")), "%")
		for i, part := range parts[1:] {
			c, _ := strconv.ParseUint(part[:2], 16, 8)
			parts[i+1] = string(rune(c)) + part[2:]
		}
		b.refuseOverride(strings.Join(parts, ""))
	}
}
