package domain

import (
	"cmp"
	"encoding/json"
)

// Phase is the moment at which a rule runs. The empty phase is PhaseToolCall.
type Phase string

// The phases.
const (
	// PhaseRequest judges what a user says to an agent.
	PhaseRequest Phase = "request"
	// PhaseToolCall judges a call before it runs.
	PhaseToolCall Phase = "tool_call"
	// PhaseToolResult judges what a tool answered. It can only deny or set labels.
	PhaseToolResult Phase = "tool_result"
	// PhaseResponse judges what an agent says back.
	PhaseResponse Phase = "response"
)

// Named gives the phase with its default filled in.
func (p Phase) Named() Phase { return cmp.Or(p, PhaseToolCall) }

// JudgesContent reports whether the phase is about a message rather than a tool.
func (p Phase) JudgesContent() bool { return p == PhaseRequest || p == PhaseResponse }

// NewEvaluation makes the call that puts content before the rules of the request
// or response phase. It goes the way of any other call, to a tool that does nothing.
func NewEvaluation(phase Phase, content json.RawMessage) (Call, error) {
	if !phase.JudgesContent() {
		return Call{}, Errorf(ErrInvalid, "phase must be request or response")
	}
	if !json.Valid(content) {
		return Call{}, Errorf(ErrInvalid, "content is required, as a JSON value")
	}
	arguments, err := ParseArguments([]byte(`{"content":` + string(content) + `}`))
	return Call{Phase: phase, Tool: phase.tool(), Arguments: arguments}, err
}

// tool is a name that no MCP tool can have.
func (p Phase) tool() string { return "writ/" + string(p) }
