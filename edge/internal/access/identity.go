package access

// Identity is equal for two callers if they have the same token.
func (c Caller) Identity() any { return c.token }
