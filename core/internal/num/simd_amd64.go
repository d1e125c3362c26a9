package num

import "golang.org/x/sys/cpu"

// HasSIMD reports whether this machine runs the assembly kernels.
var HasSIMD = cpu.X86.HasAVX2
