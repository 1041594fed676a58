package standin

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const noStream = -1

func (s streamsService) Append(call streams.Streams_AppendServer) error {
	ctx, node := call.Context(), s.node
	first, err := call.Recv()
	if err != nil {
		return err
	}
	stream, expected := string(first.GetOptions().GetStreamIdentifier().GetStreamName()), int64(noStream)
	switch option := first.GetOptions().GetExpectedStreamRevision().(type) {
	case *streams.AppendReq_Options_NoStream:
	case *streams.AppendReq_Options_Revision:
		if expected = int64(option.Revision); expected < 0 {
			return status.Error(codes.Unknown, "the revision is out of range")
		}
	default:
		return status.Error(codes.Unimplemented, "the stand-in takes only appends that expect a revision or no stream")
	}
	if err := node.authorize(ctx, stream); err != nil {
		return err
	}
	events, err := node.receive(call, stream)
	if err != nil {
		return err
	}
	if _, err := node.checkLeader(ctx); err != nil {
		return err
	}
	var answer *streams.AppendResp
	if err := node.withFaults(ctx, Attempt{stream, events}, func() { answer = node.commit(stream, expected, events) }); err != nil {
		return err
	}
	return call.SendAndClose(answer)
}

func (d *Database) receive(call streams.Streams_AppendServer, stream string) (events []Event, err error) {
	for size := 0; ; {
		request, err := call.Recv()
		if errors.Is(err, io.EOF) {
			return events, nil
		}
		if err != nil {
			return nil, err
		}
		proposed := request.GetProposedMessage()
		bits := proposed.GetId().GetStructured()
		id, err := client.ParseUUIDFromInt64(bits.GetMostSignificantBits(), bits.GetLeastSignificantBits())
		if err != nil {
			return nil, err
		}
		event := Event{
			ID: id, Stream: stream, Data: proposed.GetData(),
			Type: proposed.GetMetadata()["type"], ContentType: proposed.GetMetadata()["content-type"],
		}
		size += len(event.Data) + len(proposed.GetCustomMetadata()) + 2*len(utf16.Encode([]rune(event.Type)))
		if limit := d.options.MaxAppendSize; size > limit {
			return nil, exception(call.Context(), codes.InvalidArgument, fmt.Sprintf("Maximum Append Size of %d Exceeded.", limit),
				"maximum-append-size-exceeded", "maximum-append-size", strconv.Itoa(limit))
		}
		events = append(events, event)
	}
}

// commit gives a wrong revision as an answer, not as a status.
func (d *Database) commit(stream string, expected int64, events []Event) *streams.AppendResp {
	d.mu.Lock()
	defer d.mu.Unlock()
	revision, ok := d.file.write(stream, expected, events)
	if !ok {
		return wrongRevision(expected, revision)
	}
	d.wake()
	success := &streams.AppendResp_Success{CurrentRevisionOption: &streams.AppendResp_Success_NoStream{NoStream: &shared.Empty{}}}
	if revision != noStream {
		offset := d.file.streams[stream][revision].offset
		success.CurrentRevisionOption = &streams.AppendResp_Success_CurrentRevision{CurrentRevision: uint64(revision)}
		success.PositionOption = &streams.AppendResp_Success_Position{
			Position: &streams.AppendResp_Position{CommitPosition: offset, PreparePosition: offset},
		}
	}
	return &streams.AppendResp{Result: &streams.AppendResp_Success_{Success: success}}
}

func wrongRevision(expected, current int64) *streams.AppendResp {
	wrong := &streams.AppendResp_WrongExpectedVersion{
		CurrentRevisionOption:  &streams.AppendResp_WrongExpectedVersion_CurrentNoStream{CurrentNoStream: &shared.Empty{}},
		ExpectedRevisionOption: &streams.AppendResp_WrongExpectedVersion_ExpectedNoStream{ExpectedNoStream: &shared.Empty{}},
	}
	if current != noStream {
		wrong.CurrentRevisionOption = &streams.AppendResp_WrongExpectedVersion_CurrentRevision{CurrentRevision: uint64(current)}
	}
	if expected != noStream {
		wrong.ExpectedRevisionOption = &streams.AppendResp_WrongExpectedVersion_ExpectedRevision{ExpectedRevision: uint64(expected)}
	}
	return &streams.AppendResp{Result: &streams.AppendResp_WrongExpectedVersion_{WrongExpectedVersion: wrong}}
}

func (d *Database) wake() {
	close(d.changed)
	d.changed = make(chan struct{})
}
