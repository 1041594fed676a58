package mcptool

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxListBytes = 8 << 20
	maxListPages = 1000
	relistDelay  = 5 * time.Second
)

// followTools keeps the list current for as long as the link is usable.
func (s *Server) followTools(l *link) {
	var retry <-chan time.Time
	for {
		select {
		case <-l.usable.Done():
			return
		case <-l.stale:
		case <-retry:
		}
		retry = nil
		if err := s.listTools(l); err != nil {
			s.warn("keeping the MCP server's last list of tools", err)
			retry = time.After(relistDelay)
		}
	}
}

func (s *Server) listTools(l *link) error {
	ctx, cancel := context.WithTimeout(l.usable, startTimeout)
	defer cancel()
	definitions, err := l.definitions(ctx)
	if err != nil {
		return fmt.Errorf("listing its tools: %w", err)
	}
	s.listing.Store(s.newListing(definitions))
	return nil
}

// definitions reads every page of tool objects, as the server wrote them.
func (l *link) definitions(ctx context.Context) ([]json.RawMessage, error) {
	var all []json.RawMessage
	cursor, room := "", maxListBytes
	for range maxListPages {
		e := &exchange{limit: room, shared: true} // the SDK makes Mcp-Param headers from the schemas
		_, err := l.session.ListTools(e.attach(ctx), &mcp.ListToolsParams{Cursor: cursor})
		got := e.finish(err)
		switch {
		case got.response == nil:
			return nil, got.err
		case got.response.Error != nil && !l.offersTools():
			return all, nil
		case got.response.Error != nil:
			return nil, got.response.Error
		case got.outlined || len(got.response.Result) > room:
			return nil, fmt.Errorf("the list is larger than %d bytes", maxListBytes)
		}
		var page struct {
			Tools      []json.RawMessage `json:"tools"`
			NextCursor string            `json:"nextCursor"`
		}
		if err := json.Unmarshal(got.response.Result, &page); err != nil {
			return nil, err
		}
		if all = append(all, page.Tools...); page.NextCursor == "" {
			return all, nil
		}
		cursor, room = page.NextCursor, room-len(got.response.Result)
	}
	return nil, fmt.Errorf("the list has more than %d pages", maxListPages)
}

func (l *link) offersTools() bool {
	capabilities := l.session.InitializeResult().Capabilities
	return capabilities != nil && capabilities.Tools != nil
}

// neverCacheTools keeps the SDK from answering tools/list itself, with rounded numbers.
func neverCacheTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok {
			list.TTLMs = 0
		}
		return result, err
	}
}
