package gateway

import (
	"bytes"
	"context"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/edge/internal/stdio"
)

// exitTimeout is how long a command has to exit at each step of its shutdown.
const exitTimeout = time.Second

// commandTransport runs a server's command. The SDK's own would end the connection at a line that isn't a message.
type commandTransport struct{ *upstream }

func (t commandTransport) Connect(context.Context) (mcp.Connection, error) {
	command, stderr := t.command(), &stderrLog{server: t.upstream}
	command.Stderr = stderr
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	stdin, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	p := &process{Writer: stdio.NewWriter(stdin), server: t.upstream, nextLine: lineReader(stdout, t.readLimit())}
	p.stop = sync.OnceValue(func() error {
		defer func() { stderr.flush(len(stderr.held)) }()
		return stop(command, stdin)
	})
	return p, nil
}

// process is the connection to a running command.
type process struct {
	*stdio.Writer
	server   *upstream
	nextLine func() ([]byte, error)
	stop     func() error
	answers  sentAnswers
}

// Read skips the text that isn't a message.
func (p *process) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, readErr := p.nextLine()
		text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		var message jsonrpc.Message
		if bytes.HasPrefix(text, []byte("{")) || len(text) > p.server.readLimit() {
			message = p.decode(text)
		}
		if message == nil {
			message, text = p.salvage(text)
			p.server.logOutput("an MCP server wrote text that is no message to its standard output", text)
		}
		if message != nil {
			return message, nil
		} else if readErr != nil {
			return nil, io.EOF
		}
	}
}

// decode returns nil for text that isn't one message.
func (p *process) decode(text []byte) jsonrpc.Message {
	text = p.server.tidy(text)
	message, err := jsonrpc.DecodeMessage(text)
	if err != nil || !gjson.ValidBytes(text) {
		return nil
	}
	return message
}

func (p *process) Write(ctx context.Context, message jsonrpc.Message) error {
	if answer, isAnswer := message.(*jsonrpc.Response); isAnswer {
		p.answers.add(answer)
	}
	return p.Writer.Write(ctx, message)
}

func (p *process) Close() error { return p.stop() }

// stop ends a command as MCP says to: it closes the input, then sends SIGTERM, and then kills it.
func stop(command *exec.Cmd, stdin io.Closer) error {
	_ = stdin.Close()
	terminate := time.AfterFunc(exitTimeout, func() { _ = command.Process.Signal(syscall.SIGTERM) })
	defer terminate.Stop()
	kill := time.AfterFunc(2*exitTimeout, func() { _ = command.Process.Kill() })
	defer kill.Stop()
	return command.Wait()
}
