//go:build unix

package e2e_test

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/writ-kernel/writ/adapters/httpapi"
)

// mcpDoor is a session of the official Go client.
type mcpDoor struct {
	t *testing.T
	*mcp.ClientSession
}

func (s *server) mcp(principal string) mcpDoor {
	s.t.Helper()
	return connect(s.t, &mcp.StreamableClientTransport{
		Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: bearer(principal)}, MaxRetries: -1,
	})
}

// stdio starts a writ mcp of its own.
func (s *site) stdio(principal string, flags ...string) mcpDoor {
	s.t.Helper()
	command := s.command(append([]string{"mcp"}, flags...)...)
	command.Env, command.Stderr = append(slices.Clip(command.Env), "WRIT_TOKEN="+tokenOf(principal)), s.t.Output()
	return connect(s.t, &mcp.CommandTransport{Command: command})
}

func connect(t *testing.T, transport mcp.Transport) mcpDoor {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return mcpDoor{t, session}
}

func (d mcpDoor) call(c call) reply {
	ctx, cancel := context.WithTimeout(d.t.Context(), patience)
	defer cancel()
	meta := mcp.Meta{"writ/retry": c.Retry}
	for name, value := range map[string]string{"writ/key": c.Key, "writ/session": c.Session} {
		if value != "" {
			meta[name] = value
		}
	}
	result, err := d.CallTool(ctx, &mcp.CallToolParams{Name: c.Tool, Arguments: c.Arguments, Meta: meta})
	r := reply{t: d.t, err: err}
	if err == nil {
		r.body, r.err = json.Marshal(result)
	}
	if r.err != nil {
		return r
	}
	var told struct {
		Result json.RawMessage `json:"structuredContent"`
		Meta   struct {
			Transaction httpapi.Transaction `json:"writ/transaction"`
		} `json:"_meta"`
	}
	r.err = json.Unmarshal(r.body, &told)
	r.Transaction = told.Meta.Transaction
	r.Result = told.Result
	return r
}
