//go:build !unix

package stdio

import "io"

func pollable(in io.Reader) (_ io.Reader, release func()) { return in, func() {} }
