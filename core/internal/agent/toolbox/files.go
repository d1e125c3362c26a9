package toolbox

// More files than this are taken for one collection.
const maxFiles = 64

// FilesLike returns a test for the files that have a field, and those whose rows look like theirs. It
// returns nil if that is all of them.
func (c *Corpus) FilesLike(name string) *Condition {
	if c.source == nil || c.source.Values.Len() > maxFiles {
		return nil
	}
	holders := c.Having(c.All.Records, name)
	if len(holders) == 0 {
		return nil
	}
	files, _ := c.groups(c.All, c.source, "")
	var kept []any
	for _, file := range files {
		if c.sharesFields(file.records[0], holders[0]) || len(c.Having(file.records, name)) > 0 {
			kept = append(kept, file.Value)
		}
	}
	if len(kept) == len(files) {
		return nil
	}
	return &Condition{Field: c.source.Name, Op: "in", Value: kept}
}

// sharesFields reports whether another document has at least half of a document's own fields.
func (c *Corpus) sharesFields(record, other int32) bool {
	own, shared := 0, 0
	for _, column := range c.Columns[2 : len(c.Columns)-1] { // after the id and the title, and before the source
		if c.has(column, record) {
			own++
			if c.has(column, other) {
				shared++
			}
		}
	}
	return 2*shared >= own
}
