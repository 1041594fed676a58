package sqlite_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/eventstore"
)

// BenchmarkCalls does the store's share of allowed calls: a read of a new stream,
// then three records before the effect and one after it, in shared commits.
func BenchmarkCalls(b *testing.B) {
	const batchSize = 32
	store := open(b, newPath(b))
	before, after := make([]eventstore.Append, batchSize), make([]eventstore.Append, batchSize)
	for b.Loop() {
		for i := range batchSize {
			stream := "tx-" + uuid.NewString()
			if _, err := store.ReadStream(b.Context(), stream, 0, 0); err != nil {
				b.Fatal(err)
			}
			before[i], after[i] = add(stream, 0, 900, 500, 300), add(stream, 3, 1200)
		}
		must(b, store.Append(b.Context(), before...)...)
		must(b, store.Append(b.Context(), after...)...)
	}
	b.ReportMetric(float64(b.N*batchSize)/b.Elapsed().Seconds(), "calls/s")
}
