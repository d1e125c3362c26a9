//go:build unix

package stdio

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// pollable has Go's poller wait for standard input, if that is a pipe or a socket. A blocking read holds its thread,
// so each message would have to wake another one.
func pollable(in io.Reader) (_ io.Reader, release func()) {
	if in != io.Reader(os.Stdin) || !isOwnPipe() {
		return in, func() {}
	}
	descriptor, err := unix.FcntlInt(uintptr(unix.Stdin), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return in, func() {}
	}
	_ = unix.SetNonblock(descriptor, true)
	file := os.NewFile(uintptr(descriptor), "stdin")
	return file, func() {
		_ = file.Close()
		_ = unix.SetNonblock(unix.Stdin, false)
	}
}

// isOwnPipe is false if an output is the same socket as the input, since its writes must still block.
func isOwnPipe() bool {
	input, err := os.Stdin.Stat()
	if err != nil || input.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		return false
	}
	for _, file := range []*os.File{os.Stdout, os.Stderr} {
		if output, err := file.Stat(); err != nil || os.SameFile(input, output) {
			return false
		}
	}
	return true
}
