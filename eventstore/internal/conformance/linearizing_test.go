package conformance

import (
	"context"
	"errors"
	"testing"

	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/memory"
)

// lagging reads as a replica would that is one record behind.
type lagging struct{ eventstore.Store }

func (l lagging) ReadStream(ctx context.Context, stream string, after eventstore.Version, newest int) ([]eventstore.Stored, error) {
	records, err := l.Store.ReadStream(ctx, stream, after, newest)
	return records[:max(len(records)-1, 0)], err
}

// lenient acknowledges the conflicting writes that it excuses.
type lenient struct {
	eventstore.Store
	excuses func(eventstore.Write) bool
}

func (l lenient) Append(ctx context.Context, batch ...eventstore.Append) []error {
	errs := l.Store.Append(ctx, batch...)
	if l.excuses(batch[0].Writes[0]) {
		clear(errs)
	}
	return errs
}

func TestTheCheckerRejectsBrokenStores(t *testing.T) {
	for name, nodes := range map[string][]eventstore.Store{
		"reads are stale":        {lagging{memory.New()}},
		"every racer wins":       {lenient{memory.New(), func(w eventstore.Write) bool { return len(w.Records) > 0 }}},
		"checks check nothing":   {lenient{memory.New(), func(w eventstore.Write) bool { return len(w.Records) == 0 }}},
		"nodes do not share one": {memory.New(), memory.New()},
	} {
		t.Run(name, func(t *testing.T) {
			if err := checkLinearizable(t.Context(), nodes); !errors.Is(err, errNotLinearizable) {
				t.Fatalf("the checker gave %v", err)
			}
		})
	}
}
