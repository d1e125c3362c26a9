package request

import "strings"

// overrides are the names by which servers let a request name another method than its own. They are spelt with
// hyphens, since servers take an underscore for one in a header, and a dot for an underscore in a parameter.
const overrides = " x-http-method-override x-http-method x-method-override -method $httpmethod "

// refuseOverride keeps an argument from changing the method, which is what an operation's approval goes by.
func (b *builder) refuseOverride(name string) {
	plain := strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-"), ".", "-")
	if strings.Contains(overrides, " "+plain+" ") {
		b.fail("an argument can't set %q, which would change the method", name)
	}
}
