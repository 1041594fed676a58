package mcpdoor

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// stream is the response to one POST. It notices when a call's answer has been
// flushed to a client that is still there, and carries what Writ says before that.
type stream struct {
	http.ResponseWriter
	door    *door
	visit   *visit
	request jsonrpc.ID
	client  context.Context
	written bool

	// mu guards against a call that outlives its request. The SDK itself writes only after the call.
	mu     sync.Mutex
	closed bool
	// begun is set once the status has been sent.
	begun atomic.Bool
}

func (s *stream) Write(data []byte) (int, error) {
	if !s.begun.Swap(true) && s.visit.tooLarge.Load() {
		// The SDK would send its error with a 200.
		writeRefusal(s.ResponseWriter, http.StatusRequestEntityTooLarge, errorResponse(s.request, jsonrpc.CodeInvalidRequest, tooLargeToRecord))
		return len(data), nil
	}
	answering := s.visit.answer.Load() != nil && s.client.Err() == nil
	n, err := s.ResponseWriter.Write(data)
	s.written = answering && err == nil
	return n, err
}

// FlushError is what http.ResponseController calls, as the SDK does after each event.
func (s *stream) FlushError() error {
	err := http.NewResponseController(s.ResponseWriter).Flush()
	if err == nil && s.written {
		s.door.delivered(s.visit)
	}
	return err
}

func (s *stream) event(message []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.client.Err() != nil {
		return errHungUp
	}
	s.begun.Store(true)
	if _, err := fmt.Fprintf(s.ResponseWriter, "event: message\ndata: %s\n\n", message); err != nil {
		return err
	}
	return http.NewResponseController(s.ResponseWriter).Flush()
}

func (s *stream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
}
