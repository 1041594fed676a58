package mcpdoor

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// nativeKind is the kind of actuator whose results are MCP's own.
const nativeKind = "mcp"

func (d *door) listTools(ctx context.Context) *result {
	tools := []object{}
	for _, tool := range d.kernel.Tools(ctx) {
		tools = append(tools, describe(tool))
	}
	list := newResult(object{"tools": tools})
	list.sessionless = object{"ttlMs": 0, "cacheScope": "private"}
	return list
}

// describe gives an MCP tool object, with numbers as exact as they came.
func describe(tool *commands.Tool) object {
	described := objectOf(tool.Native)
	if len(described) == 0 {
		described["annotations"] = mcp.ToolAnnotations{ReadOnlyHint: tool.Effect == domain.EffectReadOnly, IdempotentHint: tool.KeyedByArguments}
	}
	// Config may have reworded a server's tool or narrowed its schema.
	described["name"], described["inputSchema"] = tool.Name, inputSchema(tool.Schema)
	if tool.Description != "" {
		described["description"] = tool.Description
	}
	return described
}

// inputSchema has the type "object", without which clients refuse the whole list.
func inputSchema(schema json.RawMessage) any {
	if stringOf(members(schema)["type"]) == "object" {
		return schema
	}
	typed := objectOf(schema)
	typed["type"] = "object"
	return typed
}

// tool gives a tool as it is listed now, and an empty one for a name that is not.
func (d *door) tool(ctx context.Context, name string) *commands.Tool {
	if tool := d.kernel.Tool(ctx, name); tool != nil {
		return tool
	}
	return &commands.Tool{}
}
