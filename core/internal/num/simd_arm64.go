package num

// HasSIMD reports whether this machine runs the assembly kernels.
const HasSIMD = true
