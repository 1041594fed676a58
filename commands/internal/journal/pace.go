package journal

import "context"

// Pacer is a store that also decides when commands go on. A simulation is one: by
// letting one command run at a time, it makes a seed give the same run every time.
type Pacer interface {
	// Pace holds a pass before it opens its first stream. The pass calls resumed
	// whenever another goroutine has woken it.
	Pace(ctx context.Context, stream string) (resumed func())
}

type unpaced struct{}

func (unpaced) Pace(context.Context, string) func() { return func() {} }
