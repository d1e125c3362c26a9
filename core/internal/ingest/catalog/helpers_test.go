package catalog

// Read reads a source that has no name and no parts.
func Read(data []byte, kind Kind, types map[string]string) (*Catalog, error) {
	return File{Data: data}.Read(kind, types)
}
