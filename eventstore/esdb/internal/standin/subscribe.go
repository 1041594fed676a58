package standin

import (
	"slices"
	"strings"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// subscription sends what follows its start, and a checkpoint for each interval of events that it considers.
type subscription struct {
	call                 streams.Streams_ReadServer
	prefixes             []string
	interval, considered int
}

func (d *Database) subscribe(options *streams.ReadReq_Options, call streams.Streams_ReadServer) error {
	filter := options.GetFilter()
	s := subscription{
		call:     call,
		prefixes: filter.GetStreamIdentifier().GetPrefix(),
		interval: int(filter.GetMax() * filter.GetCheckpointIntervalMultiplier()),
	}
	if options.GetAll() == nil || len(s.prefixes) == 0 || s.interval == 0 {
		return status.Error(codes.Unimplemented, "the stand-in has only subscriptions to $all by stream prefix, with a window")
	}
	d.mu.Lock()
	next, readable := d.file.cutAll(options.GetAll())
	if from := options.GetAll().GetPosition(); from != nil && next < len(d.file.all) && d.file.all[next].offset == from.GetCommitPosition() {
		next++
	}
	dropped := d.dropped
	d.mu.Unlock()
	confirmation := &streams.ReadResp_SubscriptionConfirmation{SubscriptionId: uuid.NewString()}
	if err := call.Send(&streams.ReadResp{Content: &streams.ReadResp_Confirmation{Confirmation: confirmation}}); err != nil {
		return err
	}
	if !readable {
		return status.Error(codes.InvalidArgument, "Trying to read from an invalid position.")
	}
	for live := false; ; live = true {
		d.mu.Lock()
		events, changed := d.file.all[min(next, len(d.file.all)):], d.changed
		current := d.dropped == dropped
		d.mu.Unlock()
		if !current {
			return status.Error(codes.Aborted, "the subscription was dropped")
		}
		if err := s.send(events, !live); err != nil {
			return err
		}
		next += len(events)
		select {
		case <-changed:
		case <-dropped:
		case <-call.Context().Done():
			return nil
		}
	}
}

func (s *subscription) send(events []Event, catchingUp bool) error {
	var responses []*streams.ReadResp
	for i, event := range events {
		if slices.ContainsFunc(s.prefixes, func(prefix string) bool { return strings.HasPrefix(event.Stream, prefix) }) {
			responses = append(responses, event.response())
		}
		if s.considered++; s.considered%s.interval == 0 || (catchingUp && i == len(events)-1) {
			checkpoint := &streams.ReadResp_Checkpoint{CommitPosition: event.offset, PreparePosition: event.offset}
			responses = append(responses, &streams.ReadResp{Content: &streams.ReadResp_Checkpoint_{Checkpoint: checkpoint}})
		}
	}
	if catchingUp {
		responses = append(responses, &streams.ReadResp{Content: &streams.ReadResp_CaughtUp_{CaughtUp: &streams.ReadResp_CaughtUp{}}})
	}
	for _, response := range responses {
		if err := s.call.Send(response); err != nil {
			return err
		}
	}
	return nil
}
