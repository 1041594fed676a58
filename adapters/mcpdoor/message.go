package mcpdoor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/writ-kernel/writ/domain"
)

const (
	methodCall      = "tools/call"
	methodElicit    = "elicitation/create"
	methodCancelled = "notifications/cancelled"

	headerRevision = "Mcp-Protocol-Version"
	headerSession  = "Mcp-Session-Id"
	// headerWritSession names a session that outlasts the protocol's.
	headerWritSession = "Writ-Session"

	// firstSessionless is the first revision with no initialize and no session. Revisions sort as text.
	firstSessionless = "2026-07-28"
)

// decode reads one message from a client. For anything else it gives the response to send.
func decode(data []byte) (jsonrpc.Message, *jsonrpc.Response) {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		return nil, errorResponse(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, "Writ takes one message at a time, not a batch")
	}
	message, err := jsonrpc.DecodeMessage(data)
	code := int64(jsonrpc.CodeInvalidRequest)
	if !json.Valid(data) { // the SDK overlooks what follows the first value
		_, err = domain.ParseJSON(data, domain.MaxNesting)
		code = jsonrpc.CodeParseError
	}
	if err != nil {
		return nil, errorResponse(salvageID(data, data), code, domain.Clip(err.Error(), 300))
	}
	return message, nil
}

// tooLarge answers a message of which only the two ends were kept.
func tooLarge(head, tail []byte) *jsonrpc.Response {
	return errorResponse(salvageID(head, tail), jsonrpc.CodeInvalidRequest,
		fmt.Sprintf("the message is larger than %d bytes; nothing has run", domain.MaxRequestBytes))
}

func errorResponse(id jsonrpc.ID, code int64, message string) *jsonrpc.Response {
	return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: message}}
}

const (
	idPattern     = `"id"\s*:\s*(-?\d+|"[^"\\]*")\s*`
	memberPattern = `"\w+"\s*:\s*"[^"\\]*"\s*`
	endBytes      = 512
)

var (
	idFirst = regexp.MustCompile(`^\s*\{\s*(?:` + memberPattern + `,\s*)*` + idPattern + `[,}]`)
	idLast  = regexp.MustCompile(`,\s*` + idPattern + `(?:,\s*` + memberPattern + `)*\}\s*$`)
)

// salvageID finds the id before or after the params of a message that cannot be
// read, so that its sender is not left waiting.
func salvageID(head, tail []byte) jsonrpc.ID {
	match := idFirst.FindSubmatch(head[:min(len(head), endBytes)])
	if match == nil {
		match = idLast.FindSubmatch(tail[max(0, len(tail)-endBytes):])
	}
	if match == nil {
		return jsonrpc.ID{}
	}
	return parseID(match[1])
}

func parseID(raw json.RawMessage) jsonrpc.ID {
	var value any
	_ = json.Unmarshal(raw, &value)
	id, _ := jsonrpc.MakeID(value) // what is no id gives the invalid one, which matches nothing
	return id
}

// members reads an object by exact names, where a struct would ignore case. It gives nil for anything else.
func members(object json.RawMessage) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(object, &fields)
	return fields
}

func stringOf(raw json.RawMessage) string {
	var text string
	_ = json.Unmarshal(raw, &text)
	return text
}

// revisionOf gives the revision that a request names, as sessionless ones do.
func revisionOf(request *jsonrpc.Request) string {
	return stringOf(members(members(request.Params)["_meta"])[mcp.MetaKeyProtocolVersion])
}

// cancelledID gives the request that a notifications/cancelled is about.
func cancelledID(notification *jsonrpc.Request) jsonrpc.ID {
	return parseID(members(notification.Params)["requestId"])
}

// marshal leaves <, > and & alone, so that raw JSON keeps its bytes.
func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}
