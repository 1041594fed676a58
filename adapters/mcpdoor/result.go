package mcpdoor

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/writ-kernel/writ/adapters/internal/wire"
	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// object is a JSON object to be written. What it has from elsewhere stays raw.
type object = map[string]any

func objectOf(raw json.RawMessage) object {
	fields := object{}
	for name, value := range members(raw) {
		fields[name] = value
	}
	return fields
}

// result is an MCP result. The SDK's own types round numbers and drop the fields that they do not know.
type result struct {
	mcp.ResultBase
	fields object
	// sessionless are fields that only sessionless revisions have.
	sessionless object
}

func newResult(fields object) *result {
	return &result{ResultBase: mcp.ResultBase{Meta: mcp.Meta{}}, fields: fields}
}

func (r *result) forRevision(revision string) *result {
	if revision >= firstSessionless {
		r.fields["resultType"] = "complete"
		maps.Copy(r.fields, r.sessionless)
	}
	return r
}

func (r *result) MarshalJSON() ([]byte, error) {
	fields := maps.Clone(r.fields)
	if len(r.Meta) > 0 {
		fields["_meta"] = r.Meta
	}
	return marshal(fields)
}

// result is the whole answer to a call.
func (t telling) result(answer commands.Answer) *result {
	reply, transaction := t.body(answer), wire.Of(answer)
	if note := t.narrowing(); note != "" {
		reply.addText(note)
	}
	if transaction.Granted == nil {
		transaction.Arguments = nil
	}
	transaction.Result = nil
	reply.Meta["writ/transaction"] = transaction
	return reply
}

// body gives the tool's own result where there is one, and otherwise Writ's words.
func (t telling) body(answer commands.Answer) *result {
	executed := t.Status == domain.StatusExecuted
	switch {
	case answer.Result == nil:
		// Clients discard a success that lacks the structure its tool promises, and the words with it.
		return textResult(!executed || t.Output().Withheld || members(t.tool.Native)["outputSchema"] != nil, t.explain())
	case t.Tool.Actuator == nativeKind && isObject(answer.Result) && t.isNative(answer.Result) && (executed || t.Status == domain.StatusFailed):
		return passThrough(answer.Result, !executed)
	case !executed:
		return textResult(true, t.explain(), textOf(answer.Result))
	}
	reply := textResult(false, textOf(answer.Result))
	if isObject(answer.Result) {
		reply.fields["structuredContent"] = answer.Result
	}
	return reply
}

// isNative tells an MCP result from whatever else a lookup may have found in its place.
func (t telling) isNative(result json.RawMessage) bool {
	return t.Evidence == nil || bytes.HasPrefix(members(result)["content"], []byte("["))
}

// passThrough keeps all of an upstream result but what describes the hop that it came over.
func passThrough(native json.RawMessage, isError bool) *result {
	reply := newResult(objectOf(native))
	meta, _ := reply.fields["_meta"].(json.RawMessage)
	reply.Meta = objectOf(meta)
	delete(reply.Meta, mcp.MetaKeyServerInfo)
	delete(reply.fields, "_meta")
	delete(reply.fields, "resultType")
	if isError {
		reply.fields["isError"] = true
	}
	return reply
}

func textResult(isError bool, texts ...string) *result {
	reply := newResult(object{})
	for _, text := range texts {
		reply.addText(text)
	}
	if isError {
		reply.fields["isError"] = true
	}
	return reply
}

// addText puts a block after the content that is there, which may be an upstream's raw list.
func (r *result) addText(text string) {
	content, _ := r.fields["content"].([]any)
	if raw, ok := r.fields["content"].(json.RawMessage); ok {
		var blocks []json.RawMessage
		_ = json.Unmarshal(raw, &blocks)
		for _, block := range blocks {
			content = append(content, block)
		}
	}
	r.fields["content"] = append(content, object{"type": "text", "text": text})
}

func isObject(raw json.RawMessage) bool { return bytes.HasPrefix(raw, []byte("{")) }

// textOf gives a string's own text, and any other value as JSON.
func textOf(raw json.RawMessage) string {
	if bytes.HasPrefix(raw, []byte(`"`)) {
		return stringOf(raw)
	}
	return string(raw)
}
