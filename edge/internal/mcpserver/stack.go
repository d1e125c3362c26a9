package mcpserver

import "runtime"

// growStack makes room for a whole call in one step. Each request has a new goroutine, whose stack would otherwise be
// copied several times when it is already deep, which is a sixth of a forwarded call's work.
//
//go:noinline
func growStack() {
	var room [16 << 10]byte
	runtime.KeepAlive(&room)
}
