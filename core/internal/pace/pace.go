// Package pace lets long work report between bounded steps, and stop from deep inside a loop or a sort.
package pace

// Work is counted in units of about one byte read. These are the costs of steps that read no text.
const (
	Comparison = 4
	Item       = 64
	// The work between two reports takes some milliseconds.
	interval = 1 << 18
)

// Pacer counts the work of one goroutine. A nil Pacer never reports or stops.
type Pacer struct {
	report func() error
	work   int
}

type stopped struct{ err error }

// Run calls work with a Pacer. If report returns an error, work is abandoned and Run returns that error.
func Run(report func() error, work func(*Pacer) error) (err error) {
	defer func() {
		cause := recover()
		if stop, ours := cause.(stopped); ours {
			err = stop.err
		} else if cause != nil {
			panic(cause)
		}
	}()
	return work(&Pacer{report: report})
}

// Add counts work, and reports if enough has been done. It doesn't return if the work must stop.
func (p *Pacer) Add(work int) {
	if p == nil {
		return
	}
	p.work += work
	if p.work < interval {
		return
	}
	p.work = 0
	if err := p.report(); err != nil {
		panic(stopped{err})
	}
}
