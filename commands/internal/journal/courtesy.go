package journal

import "time"

// A process that is busy on a stream always has its next append queued, so another
// would lose every race. After each stint it therefore leaves the stream alone for
// about two appends' time: often where it has met another writer, and rarely otherwise.
const (
	stintAlone, stintShared = time.Second, 50 * time.Millisecond
	// rivalMemory is how long a stream counts as shared after another process wrote to it.
	rivalMemory    = 10 * time.Second
	minGap, maxGap = 2 * time.Millisecond, 250 * time.Millisecond
)

// stint is a run of this process's appends to a stream, with no gap that another could use.
type stint struct {
	began, lastEnded, rivalSeen time.Time
	// gap is what another process needs to read, decide and append.
	gap time.Duration
}

func (s *stint) landed(t *ticket) {
	s.gap = min(max(2*t.endedAt.Sub(t.madeAt), minGap), maxGap)
	if t.madeAt.Sub(s.lastEnded) >= s.gap {
		s.began = t.madeAt
	}
	s.lastEnded = t.endedAt
}

func (s *stint) over() bool {
	length := stintAlone
	if time.Since(s.rivalSeen) < rivalMemory {
		length = stintShared
	}
	return s.lastEnded.Sub(s.began) >= length
}

// giveWay lets the stream's queued appends end, and then leaves a gap.
func (u *Unit) giveWay(s *stream) {
	if _, last := s.latest(); last != nil {
		_ = u.await(last)
		s.resolve()
	}
	if rest := s.stint.gap - time.Since(s.stint.lastEnded); rest > 0 {
		time.Sleep(rest)
		u.resumed()
	}
	s.stint.began, s.behind = s.stint.lastEnded, true
}
