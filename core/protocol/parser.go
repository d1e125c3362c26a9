package protocol

import (
	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/internal/agent/parser"
)

// ErrNoParser asks the host to send "loadParser", and then to repeat its request. Only the module reports it.
const ErrNoParser core.ErrorCode = "no_parser"

// ParserFile returns the weights of the agent's parser, which "loadParser" takes. The caller must not change them.
func ParserFile() []byte { return parser.DefaultFile() }

func loadParser(c call, _ done) (any, error) {
	if err := c.needBlobs(1); err != nil {
		return nil, err
	}
	return done{}, parser.Supply(c.blobs[0])
}

// withParser is onIndex for an operation that reads questions.
func withParser[P interface{ handle() int }](run func(call, *core.Index, P) (any, error)) func(call) (any, error) {
	return onIndex(func(c call, ix *core.Index, p P) (any, error) {
		if err := needParser(ix); err != nil {
			return nil, err
		}
		return run(c, ix, p)
	})
}

// needParser lets an index of tools alone pass, since no question is read there.
func needParser(ix *core.Index) error {
	if ParserFile() == nil && ix.Info().Documents > 0 {
		return ErrNoParser.Errorf("the parser's weights aren't loaded; send loadParser with their file, and repeat the request")
	}
	return nil
}
