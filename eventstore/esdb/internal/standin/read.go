package standin

import (
	"cmp"
	"slices"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func (s streamsService) Read(request *streams.ReadReq, call streams.Streams_ReadServer) error {
	options := request.GetOptions()
	stream := string(options.GetStream().GetStreamIdentifier().GetStreamName())
	if err := s.node.authorize(call.Context(), cmp.Or(stream, "$all")); err != nil {
		return err
	}
	if options.GetSubscription() != nil {
		return s.node.subscribe(options, call)
	}
	leads, err := s.node.checkLeader(call.Context())
	if err != nil {
		return err
	}
	events, exists, err := s.node.read(stream, options)
	if err != nil {
		return err
	}
	if !leads {
		events, exists = nil, false
	}
	if stream != "" && !exists {
		return call.Send(&streams.ReadResp{Content: &streams.ReadResp_StreamNotFound_{
			StreamNotFound: &streams.ReadResp_StreamNotFound{StreamIdentifier: options.GetStream().GetStreamIdentifier()},
		}})
	}
	for _, event := range events {
		if err := call.Send(event.response()); err != nil {
			return err
		}
	}
	return nil
}

func (d *Database) read(stream string, options *streams.ReadReq_Options) (events []Event, exists bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	backwards := options.GetReadDirection() == streams.ReadReq_Options_Backwards
	var cut int
	if stream == "" {
		var readable bool
		if cut, readable = d.file.cutAll(options.GetAll()); !readable {
			return nil, false, status.Error(codes.Unknown, "Unexpected ReadAllResult: InvalidPosition")
		}
		events = d.file.all
	} else {
		events = d.file.visible(stream)
		cut = cutStream(events, options.GetStream(), backwards)
	}
	exists = len(events) > 0
	count := int(min(options.GetCount(), uint64(len(events))))
	if backwards {
		events = slices.Clone(events[max(cut-count, 0):cut])
		slices.Reverse(events)
	} else {
		events = events[cut:min(cut+count, len(events))]
	}
	d.served += len(events)
	return events, exists, nil
}

// cutAll gives the index that a read goes on from, or backwards goes on before.
func (f *file) cutAll(from *streams.ReadReq_Options_AllOptions) (cut int, readable bool) {
	if from.GetEnd() != nil {
		return len(f.all), true
	}
	return f.indexAt(from.GetPosition().GetCommitPosition())
}

// cutStream is like cutAll, but a stream's read includes its revision in both directions.
func cutStream(events []Event, from *streams.ReadReq_Options_StreamOptions, backwards bool) int {
	if from.GetEnd() != nil {
		return len(events)
	}
	cut, found := slices.BinarySearchFunc(events, from.GetRevision(), func(e Event, revision uint64) int {
		return cmp.Compare(uint64(e.revision), revision)
	})
	if found && backwards {
		cut++
	}
	return cut
}

func (e Event) response() *streams.ReadResp {
	most, least := client.UUIDAsInt64(e.ID)
	id := &shared.UUID_Structured{MostSignificantBits: most, LeastSignificantBits: least}
	return &streams.ReadResp{Content: &streams.ReadResp_Event{Event: &streams.ReadResp_ReadEvent{
		Position: &streams.ReadResp_ReadEvent_CommitPosition{CommitPosition: e.offset},
		Event: &streams.ReadResp_ReadEvent_RecordedEvent{
			Id:               &shared.UUID{Value: &shared.UUID_Structured_{Structured: id}},
			StreamIdentifier: &shared.StreamIdentifier{StreamName: []byte(e.Stream)},
			StreamRevision:   uint64(e.revision),
			CommitPosition:   e.offset,
			PreparePosition:  e.offset,
			Metadata:         map[string]string{"type": e.Type, "content-type": e.ContentType, "created": "0"},
			Data:             e.Data,
		},
	}}}
}
