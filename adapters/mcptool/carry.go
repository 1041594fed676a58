package mcptool

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// carry makes an HTTP request on behalf of an exchange. The SDK would end the whole
// session over one bad response, so it is always shown a good one, and the truth
// goes to the exchange.
func (t *roundTripper) carry(e *exchange, request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet { // the SDK resumes a stream, which repeats nothing
		response, err := t.send(request, nil)
		return t.receive(e, request, response, err), nil
	}
	defer request.Body.Close()
	data, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	message, _ := jsonrpc.DecodeMessage(data)
	call, ok := message.(*jsonrpc.Request)
	if !ok || !call.IsCall() { // the call's cancellation
		if response, err := t.send(request, io.NopCloser(bytes.NewReader(data))); err == nil {
			response.Body.Close()
		}
		return &http.Response{StatusCode: http.StatusAccepted, Body: http.NoBody}, nil
	}
	begin := sync.OnceValue(func() error { return e.begin(request.Context(), call.ID) })
	response, err := t.send(request, io.NopCloser(&gatedBody{begin, bytes.NewReader(data)}))
	if err != nil {
		e.abandon(err)
		return nil, err
	}
	// A server can answer before the body is read, and net/http may still send it.
	if err := begin(); err != nil {
		response.Body.Close()
		return nil, err
	}
	return t.receive(e, request, response, nil), nil
}

func (t *roundTripper) receive(e *exchange, request *http.Request, response *http.Response, err error) *http.Response {
	if err != nil {
		return streamOf(e.abandon(err))
	}
	if isEventStream(response) {
		response.Body = &eventFilter{exchange: e, lines: bufio.NewReader(response.Body), Closer: response.Body}
		return response
	}
	defer response.Body.Close()
	status := response.StatusCode
	body := e.newFrame()
	if _, err = io.Copy(body, response.Body); err == nil {
		// The newest revision gives some protocol errors a 4xx.
		if reply, ok := body.decode().(*jsonrpc.Response); ok && (status/100 == 2 || status/100 == 4 && reply.Error != nil) {
			if reply, ok = e.answer(reply, body.outlined()); ok {
				return streamOf(reply)
			}
		}
		err = fmt.Errorf("it answered HTTP %d with no result", status)
	}
	// 404 is the protocol's word for a lost session. Many servers say 400, which proves less.
	if request.Header.Get("Mcp-Session-Id") != "" && (status == http.StatusNotFound || status == http.StatusBadRequest) {
		if status == http.StatusNotFound && request.Method == http.MethodPost {
			err = errors.New("its session had expired")
			e.update(func(r *report) { r.turnedAway = true })
		}
		t.retire(err)
	}
	return streamOf(e.abandon(err))
}

func (e *exchange) newFrame() *frame {
	return &frame{limit: func() int { return e.limit + envelopeBytes }}
}

func streamOf(message jsonrpc.Message) *http.Response {
	var events bytes.Buffer
	writeEvent(&events, message)
	return &http.Response{
		StatusCode: http.StatusOK,
		Header:     http.Header{"Content-Type": {"text/event-stream"}},
		Body:       io.NopCloser(&events),
	}
}

// gatedBody yields no byte until begin has succeeded. A body that was never read
// is the proof that a call was not sent.
type gatedBody struct {
	begin func() error
	data  io.Reader
}

func (g *gatedBody) Read(into []byte) (int, error) {
	if err := g.begin(); err != nil {
		return 0, err
	}
	return g.data.Read(into)
}
