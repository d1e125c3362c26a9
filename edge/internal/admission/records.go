package admission

// recordDepth is the deepest that a catalog nests its records, as in {"servers": {"a": {"tools": [RECORD]}}}.
const recordDepth = 4

// estimateRecords estimates how many records a source has, before there is memory to parse it. It counts the lines
// that start a row of CSV or JSON Lines, and the objects that continue a JSON list. A deeper object, such as an OpenAPI
// parameter, doesn't count if it has a line of its own, since the cost of its indentation already covers it.
func estimateRecords(data []byte) (records int64) {
	var depth int
	var previous byte // the last byte outside a string that isn't white space
	var inString, escaped, startsLine bool
	for i, b := range data {
		switch {
		case b == '\n':
			// A JSON string never spans lines, so a stray quote in CSV affects only its own line.
			inString, escaped, startsLine = false, false, true
			if !isIndented(data[i+1:]) {
				records++
			}
		case inString:
			inString = escaped || b != '"'
			escaped = !escaped && b == '\\'
		case b > ' ':
			continuesList := b == '{' && previous == ','
			if continuesList && (depth <= recordDepth || !startsLine) {
				records++
			}
			depth += depthChange(b)
			previous, inString, startsLine = b, b == '"', false
		}
	}
	return records
}

func isIndented(line []byte) bool { return len(line) > 0 && (line[0] == ' ' || line[0] == '\t') }

func depthChange(b byte) int {
	switch b {
	case '{', '[':
		return 1
	case '}', ']':
		return -1
	}
	return 0
}
