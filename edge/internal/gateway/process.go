package gateway

import (
	"context"
	"io"
	"os/exec"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// exitTimeout is how long a command has to exit at each step of its shutdown.
const exitTimeout = time.Second

// commandTransport runs a server's command. The SDK's own would end the connection at a line that isn't a message.
type commandTransport struct{ *upstream }

func (t commandTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	command := t.command()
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
	messages := io.NopCloser(newLineMapper(stdout, t.readLimit(), t.tidyLine))
	return (&mcp.IOTransport{Reader: messages, Writer: process{stdin, command}, MaxLineLength: -1}).Connect(ctx)
}

// process is a running command's input.
type process struct {
	io.WriteCloser
	command *exec.Cmd
}

// Close ends the command as MCP says to: it closes the input, then sends SIGTERM, and then kills it.
func (p process) Close() error {
	_ = p.WriteCloser.Close()
	terminate := time.AfterFunc(exitTimeout, func() { _ = p.command.Process.Signal(syscall.SIGTERM) })
	defer terminate.Stop()
	kill := time.AfterFunc(2*exitTimeout, func() { _ = p.command.Process.Kill() })
	defer kill.Stop()
	return p.command.Wait()
}
