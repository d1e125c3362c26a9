// Package access decides who a request is from, and what they may do.
package access

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

var doings = map[config.Right]string{
	config.MayRead: "reading", config.MayWrite: "writing", config.MayCall: "calling tools", config.MaySpend: "using the LLM",
	config.MayCallReads: "calling tools",
}

// OpeningAdvice says how to serve beyond loopback.
const OpeningAdvice = "set " + config.TokenVariable + `, or let anyone read with "reads": "public" in the config`

// Guard checks requests against the config's tokens and origins.
type Guard struct {
	config *config.Config
	// Tokens are looked up by their digests, so that the time of a look-up reveals nothing about them.
	tokens map[[sha256.Size]byte]*config.Token
}

// NewGuard returns the Guard of a config.
func NewGuard(c *config.Config) *Guard {
	g := &Guard{c, map[[sha256.Size]byte]*config.Token{}}
	for i, token := range c.Tokens {
		g.tokens[sha256.Sum256([]byte(token.Secret))] = &c.Tokens[i]
	}
	return g
}

// Caller is who a request is from.
type Caller struct {
	guard *Guard
	token *config.Token // nil for an anonymous caller
	local bool          // the request came on loopback
}

// Identify reads an Authorization header. A wrong token is an error even where none is needed.
func (g *Guard) Identify(header string, local bool) (Caller, error) {
	if header == "" {
		return Caller{guard: g, local: local}, nil
	}
	scheme, secret, _ := strings.Cut(header, " ")
	token := g.tokens[sha256.Sum256([]byte(strings.TrimSpace(secret)))]
	if token == nil || !strings.EqualFold(scheme, "Bearer") {
		return Caller{guard: g}, problem.Unauthorized.Errorf("the Authorization header isn't Bearer and a token that the service knows")
	}
	return Caller{g, token, local}, nil
}

// Operator returns the caller that stands for whoever started the process. It needs no token.
func (g *Guard) Operator() Caller {
	return Caller{guard: g, token: &config.Token{Name: "operator", Can: []config.Right{config.MayCall, config.MaySpend}}}
}

// Name is the token's name, for the log.
func (c Caller) Name() string {
	if c.token == nil {
		return ""
	}
	return c.token.Name
}

// Groups returns the only groups that the caller may see, or nil for all.
func (c Caller) Groups() []string {
	if c.token == nil {
		return nil
	}
	return c.token.Groups
}

// SeesGroup reports whether the caller may see a group.
func (c Caller) SeesGroup(group string) bool {
	return c.Groups() == nil || slices.Contains(c.Groups(), group)
}

// SeesIndex reports whether the caller may use an index.
func (c Caller) SeesIndex(name string) bool {
	return c.token == nil || c.token.Indexes == nil || slices.Contains(c.token.Indexes, name)
}

// SeesAll reports whether the caller has a token that is not restricted to some groups or indexes.
func (c Caller) SeesAll() bool {
	return c.token != nil && c.token.Indexes == nil && c.token.Groups == nil
}

// CallsOnlyReads reports whether the caller's token may run read-only tools, and no others.
func (c Caller) CallsOnlyReads() bool {
	return c.token != nil && c.token.Grants(config.MayCallReads) && !c.token.Grants(config.MayCall)
}

// Need returns an error unless the caller has a right, on an index if one is named.
func (c Caller) Need(right config.Right, index string) error {
	grants := func(token config.Token) bool { return token.Grants(right) }
	switch {
	case index != "" && !c.SeesIndex(index):
		return problem.Forbidden.Errorf("the token isn't for the index %q", index)
	case c.token != nil && grants(*c.token), right == config.MayRead && c.guard.config.Reads == config.PublicReads:
		return nil
	case right == config.MayRead && c.guard.config.Reads == config.LocalReads:
		if c.local {
			return nil
		}
		return problem.Forbidden.Errorf("with no token, reading is off except on loopback; %s", OpeningAdvice)
	case !slices.ContainsFunc(c.guard.config.Tokens, grants):
		return problem.Forbidden.Errorf("%s is off, since no token allows it; start the service with %s set", doings[right], config.TokenVariable)
	case c.token == nil:
		return problem.Unauthorized.Errorf("%s needs a token; send it as Authorization: Bearer TOKEN", doings[right])
	}
	return problem.Forbidden.Errorf("the token doesn't allow %s", doings[right])
}
