package mcptool

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func TestAnOversizedMessageKeepsItsOutline(t *testing.T) {
	tricky := `"` + strings.Repeat(`\"}]\\`, 1000) + `"`
	// TypeScript servers write the id last.
	message := `{"result":{"content":[{"text":` + tricky + `,"isError":false}],"note":` + tricky + `,"isError":true},"jsonrpc":"2.0","id":7}`
	f := &frame{limit: func() int { return 100 }}
	if _, err := io.Copy(f, iotest.OneByteReader(strings.NewReader(message))); err != nil {
		t.Fatal(err)
	}
	response, ok := f.decode().(*jsonrpc.Response)
	if !ok || response.ID.Raw() != int64(7) || string(response.Result) != `{"content":[],"note":"","isError":true}` || f.whole != nil {
		t.Errorf("outline: %s", f.outline.kept)
	}
}
