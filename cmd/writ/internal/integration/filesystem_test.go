//go:build integration

package integration_test

import (
	"slices"
	"strings"
	"testing"
)

func TestTheFilesystemServerOverHTTP(t *testing.T) {
	s := newSite(t)
	url := s.serve()
	verifyReceipts(s, url, useFiles(s, s.connect(url+"/mcp")))
}

func TestTheFilesystemServerOverStdio(t *testing.T) {
	s := newSite(t)
	receipts := useFiles(s, s.connect(writProgram(), "mcp"))
	// The server starts last, so that it is writ mcp that ran the approved call.
	verifyReceipts(s, s.serve(), receipts)
}

func TestTheFilesystemServerThroughTheRelay(t *testing.T) {
	s := newSite(t)
	url := s.serve()
	verifyReceipts(s, url, useFiles(s, s.connect(writProgram(), "mcp", "--server", url)))
}

// promise is a transaction, and what its receipt must say.
type promise struct {
	transaction
	tool, errorClass, approval string
}

func useFiles(s *site, c *client) []promise {
	if tools := c.tools(); !slices.Contains(tools, "read_text_file") || !slices.Contains(tools, "edit_file") {
		s.t.Fatalf("the server's tools are missing from %v", tools)
	}
	return []promise{aReadRuns(s, c), aWriteWaitsAndLandsOnce(s, c), aDeniedWriteTouchesNothing(s, c)}
}

func aReadRuns(s *site, c *client) promise {
	const note = "Grüße <&> from the disk\n"
	read := c.call(object{"name": "read_text_file", "arguments": object{"path": s.plant("note.txt", note)}}, "executed")
	if read.Content[0].Text != note {
		s.t.Errorf("read %q, want %q", read.Content[0].Text, note)
	}
	return promise{read.Meta.Transaction, "read_text_file", "", "not_asked"}
}

func aWriteWaitsAndLandsOnce(s *site, c *client) promise {
	path := s.plant("tally.txt", "END\n")
	// Unlike write_file, this edit shows how often it ran.
	edit := object{
		"name":      "edit_file",
		"arguments": object{"path": path, "edits": []object{{"oldText": "END", "newText": "ran\nEND"}}},
		"_meta":     object{"writ/key": "tally"},
	}
	c.begin(edit)
	ask := s.awaitAsk()
	s.wantFile(path, "END\n")

	approved := printed[transaction](s, writProgram(), "approve", ask, "--json")
	first := c.finish("executed").Meta.Transaction
	s.wantFile(path, "ran\nEND\n")

	again := c.call(edit, "executed").Meta.Transaction
	s.wantFile(path, "ran\nEND\n")
	if approved.ID != first.ID || !again.Replayed || again.Receipt != first.Receipt {
		s.t.Errorf("want one transaction: approved %+v, ran %+v, replayed %+v", approved, first, again)
	}
	return promise{first, "edit_file", "", "approved"}
}

func aDeniedWriteTouchesNothing(s *site, c *client) promise {
	path := s.plant(".env", "as it was\n")
	denied := c.call(object{"name": "write_file", "arguments": object{"path": path, "content": "changed"}}, "blocked")
	s.wantFile(path, "as it was\n")
	if told := denied.Content[0].Text; !strings.Contains(told, "secrets stay as they are") {
		s.t.Errorf("the model is told %q, which lacks the rule's reason", told)
	}
	return promise{denied.Meta.Transaction, "write_file", "denied", "not_asked"}
}

func verifyReceipts(s *site, url string, promises []promise) {
	type claims struct {
		Transaction, Tool, Actuator, Principal, Status string
		ErrorClass                                     string `json:"error_class"`
		Approval                                       struct{ State string }
	}
	for _, p := range promises {
		want := claims{Transaction: p.ID, Tool: p.tool, Actuator: "mcp", Principal: "coder", Status: p.Status, ErrorClass: p.errorClass}
		want.Approval.State = p.approval
		if got := printed[claims](s, "node", "verify.js", url+"/.well-known/jwks.json", p.Receipt); got != want {
			s.t.Errorf("the receipt says %+v, want %+v", got, want)
		}
	}
}
