package conformance

import (
	"context"
	"errors"
	"reflect"
	"strconv"
	"sync"
	"time"

	"github.com/writ-kernel/writ/eventstore"
)

func followerMissesNothing(s subject) {
	const writers, each = 4, 20
	ctx, stop := context.WithCancel(s.Context())
	var running sync.WaitGroup
	defer running.Wait()
	for writer := range writers {
		running.Go(func() {
			for version := range eventstore.Version(each) {
				if err := s.store.Append(s.Context(), appendOf(write("w"+strconv.Itoa(writer), version, "x")))[0]; err != nil {
					s.Error(err)
					stop()
				}
			}
		})
	}
	defer stop()

	var seen []eventstore.Stored
	for position := eventstore.Position(0); len(seen) < writers*each; position = seen[len(seen)-1].Position {
		s.check(s.store.Await(ctx, position))
		page, err := s.store.ReadLog(ctx, position, 7)
		s.check(err)
		if len(page) == 0 {
			s.Fatalf("Await returned with nothing after %d", position)
		}
		seen = append(seen, page...)
	}
	if !reflect.DeepEqual(seen, s.log(100)) {
		s.Fatal("the follower saw another log than a later reader")
	}
}

func awaitReturnsForAnOldRecord(s subject) {
	s.lands(write("a", 0, "1", "2"))
	s.check(s.store.Await(s.Context(), 0))
	s.check(s.store.Await(s.Context(), s.stream("a")[0].Position))
}

func appendWakesEveryWaiter(s subject) {
	s.lands(write("a", 0, "1"))
	head := s.head()
	const waiters = 8
	woken := make(chan error, waiters)
	for range waiters {
		go func() { woken <- s.store.Await(s.Context(), head) }()
	}
	s.lands(write("a", 1, "2"))
	for range waiters {
		s.check(<-woken)
	}
}

func awaitEndsWithItsContext(s subject) {
	s.lands(write("a", 0, "1"))
	head := s.head()
	ctx, cancel := context.WithTimeout(s.Context(), 60*time.Millisecond)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- s.store.Await(ctx, head) }()
	s.conflicts(write("a", 0, "x"))
	s.lands(write("a", 1))
	if err := <-ended; !errors.Is(err, context.DeadlineExceeded) {
		s.Fatalf("with no new record, Await gave %v", err)
	}
}

func endedContextFailsEveryMethod(s subject) {
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	appendErrs := s.store.Append(ctx, appendOf(write("a", 0, "x")), appendOf(write("b", 0, "y")))
	_, streamErr := s.store.ReadStream(ctx, "a", 0, 0)
	_, logErr := s.store.ReadLog(ctx, 0, 1)
	_, headErr := s.store.Head(ctx)
	for method, err := range map[string]error{
		"the first append": appendErrs[0], "the second append": appendErrs[1],
		"ReadStream": streamErr, "ReadLog": logErr, "Head": headErr, "Await": s.store.Await(ctx, 0),
	} {
		if !errors.Is(err, context.Canceled) {
			s.Errorf("%s gave %v", method, err)
		}
	}
	s.lands(write("c", 0, "still works"))
}
