// Package bench measures Writ beside a floor that writes the same rows and does
// nothing else. Machines are noisy, so the two take turns within one run.
package bench

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/writ-kernel/writ/eventstore"
)

const (
	rounds    = 5
	roundTime = 2 * time.Second
)

// backend is a kind of store. Each round gets an empty one.
type backend struct {
	name  string
	open  func(*testing.B) eventstore.Store
	floor func(*testing.B) (commit func([]floorWrite) error, done func())
}

func compare(b *testing.B, on backend) {
	b.Helper()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\n%s, medians of %d rounds of %v\ncallers\tWrit calls/s\tfloor calls/s\tshare of floor\tWrit median\tfloor median\t\n", on.name, rounds, roundTime)
	for _, callers := range []int{64, 1} {
		var writ, floor, share, writTime, floorTime []float64
		for range rounds {
			governed, rows := writRound(b, on, callers)
			bare := floorRound(b, on, callers, rows)
			writ, floor, share = append(writ, governed.rate()), append(floor, bare.rate()), append(share, governed.rate()/bare.rate())
			writTime, floorTime = append(writTime, median(governed.millis)), append(floorTime, median(bare.millis))
		}
		fmt.Fprintf(table, "%d\t%.0f\t%.0f\t%.0f%%\t%.2f ms\t%.2f ms\t\n",
			callers, median(writ), median(floor), 100*median(share), median(writTime), median(floorTime))
	}
	if err := table.Flush(); err != nil {
		b.Fatal(err)
	}
}

// round is one timed run.
type round struct {
	millis  []float64
	elapsed time.Duration
}

func (r round) rate() float64 { return float64(len(r.millis)) / r.elapsed.Seconds() }

// load has each caller make one call after another. The time includes finish.
func load(b *testing.B, callers int, call func(caller, n int) error, finish func() error) round {
	b.Helper()
	var running sync.WaitGroup
	millis := make([][]float64, callers)
	start := time.Now()
	for caller := range callers {
		running.Go(func() {
			for began := time.Now(); began.Sub(start) < roundTime; began = time.Now() {
				if err := call(caller, len(millis[caller])); err != nil {
					b.Error(err)
					return
				}
				millis[caller] = append(millis[caller], time.Since(began).Seconds()*1000)
			}
		})
	}
	running.Wait()
	if err := finish(); err != nil || b.Failed() {
		b.Fatal("the round failed: ", err)
	}
	return round{slices.Concat(millis...), time.Since(start)}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
