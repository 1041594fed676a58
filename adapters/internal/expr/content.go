package expr

import (
	"strings"

	"cel.dev/cel-go/common/types"
)

func result(e *evaluation) any {
	if e.facts.Result == nil {
		return types.NewErr("there is no result in the phase %s", e.facts.Phase.Named())
	}
	value, err := e.facts.Result()
	if err != nil {
		return types.NewErr("the result cannot be read: %v", err)
	}
	return value
}

func status(e *evaluation) any { return wholeNumber(int64(e.facts.Reply.Status)) }

func body(e *evaluation) any {
	value, err := e.facts.Reply.Body()
	if err != nil {
		return types.NewErr("the body cannot be read: %v", err)
	}
	return value
}

func content(e *evaluation) any {
	switch {
	case e.facts.Phase.JudgesContent():
		return e.facts.Arguments.Fields()["content"]
	case e.facts.Result == nil:
		return types.NewErr("there is no content in the phase %s", e.facts.Phase.Named())
	case e.content == nil:
		found := textOf(result(e), e.facts.Tool.Actuator == "mcp")
		if text, ok := found.(string); ok && e.facts.Complaint != "" {
			found = strings.TrimPrefix(text+"\n"+e.facts.Complaint, "\n")
		}
		e.content = values.NativeToValue(found)
		e.spend(weight(e.content))
	}
	return e.content
}

// textOf goes by the actuator, not the shape, or any tool could hide text from
// the rules by answering with something like text blocks.
func textOf(result any, fromMCP bool) any {
	switch result := result.(type) {
	case nil:
		return ""
	case string, *types.Err:
		return result
	case map[string]any:
		if texts := textBlocks(result); fromMCP && len(texts) > 0 {
			return strings.Join(texts, "\n")
		}
	}
	text, err := marshal(result)
	if err != nil {
		return types.WrapErr(err)
	}
	return string(text)
}

// textBlocks includes the text of embedded resources.
func textBlocks(result map[string]any) (texts []string) {
	blocks, _ := result["content"].([]any)
	for _, item := range blocks {
		block, _ := item.(map[string]any)
		resource, _ := block["resource"].(map[string]any)
		for _, part := range []any{block["text"], resource["text"]} {
			if text, ok := part.(string); ok {
				texts = append(texts, text)
			}
		}
	}
	return texts
}
