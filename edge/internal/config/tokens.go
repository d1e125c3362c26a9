package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Right is something that a token can be allowed.
type Right string

// The rights.
const (
	MayRead  Right = "read"
	MayWrite Right = "write"
	MayCall  Right = "call"
	MaySpend Right = "llm"
	// MayCallReads is the part of MayCall that runs read-only tools.
	MayCallReads Right = "call-read"
)

// The values of Config.Reads.
const (
	PublicReads = "public"
	TokenReads  = "token"
	// LocalReads is the default with no token: reads are open on loopback only.
	LocalReads = "local"
)

const leastTokenLength = 16

var rights = []Right{MayRead, MayWrite, MayCall, MayCallReads, MaySpend}

// Token is a bearer token. Every token can read. A nil list sets no limit.
type Token struct {
	Name    string   `json:"name"`
	Secret  string   `json:"token"`
	Can     []Right  `json:"can"`
	Indexes []string `json:"indexes"`
	Groups  []string `json:"groups"`
}

// Grants reports whether the token has a right, or one that includes it.
func (t *Token) Grants(right Right) bool {
	return right == MayRead || slices.Contains(t.Can, right) || right == MayCallReads && t.Grants(MayCall)
}

func (c *Config) checkTokens() error {
	for i := range c.Tokens {
		token := &c.Tokens[i]
		token.Name, token.Secret = cmp.Or(token.Name, fmt.Sprint("token ", i+1)), strings.TrimSpace(token.Secret)
		if slices.ContainsFunc(c.Tokens[:i], func(other Token) bool { return other.Secret == token.Secret }) {
			return fmt.Errorf("%s: another has the same token", token.Name)
		}
		if err := token.check(); err != nil {
			return fmt.Errorf("%s: %w", token.Name, err)
		}
	}
	switch {
	case c.Reads == "" && len(c.Tokens) > 0:
		c.Reads = TokenReads
	case c.Reads == "":
		c.Reads = LocalReads
	case c.Reads != PublicReads && c.Reads != TokenReads:
		return fmt.Errorf(`"reads" is %q, which is neither public nor token`, c.Reads)
	case c.Reads == TokenReads && len(c.Tokens) == 0:
		return errors.New("reads need a token, and there is none")
	}
	return nil
}

func (t *Token) check() error {
	for _, right := range t.Can {
		if !slices.Contains(rights, right) {
			return fmt.Errorf("%q is none of read, write, call, call-read and llm", right)
		}
	}
	switch {
	case len(t.Secret) < leastTokenLength || strings.ContainsFunc(t.Secret, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return fmt.Errorf("a token needs at least %d characters of ASCII, with no space; `openssl rand -hex 24` makes one", leastTokenLength)
	case t.Groups != nil && slices.Contains(t.Can, MayWrite):
		return errors.New("a token that is limited to groups can't write, since a write replaces a whole index")
	}
	return nil
}
