package convert

// withAdapter adds nothing, since the module has no room for an adapter's bytes. It runs the one in a model's file.
func withAdapter(model, _ []byte) ([]byte, error) { return model, nil }
