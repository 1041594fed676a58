package domain

// Effect says what a tool does to the world. Only EffectReadOnly changes how the
// kernel treats a call; the others are there for rules to tell apart.
type Effect string

// The effects that a tool can declare.
const (
	EffectReadOnly     Effect = "read_only"
	EffectAnalysis     Effect = "analysis"
	EffectPreviewWrite Effect = "preview_write"
	EffectWrite        Effect = "write"
	EffectAdmin        Effect = "admin"
)

// ToolRef is what a transaction records of its tool. An unknown tool has only a name.
type ToolRef struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Effect  Effect `json:"effect,omitempty"`
	// Actuator is the kind of actuator, such as "http".
	Actuator string `json:"actuator,omitempty"`
}

// ReadOnly reports whether running the tool twice is harmless.
func (t ToolRef) ReadOnly() bool { return t.Effect == EffectReadOnly }

// Effects lists every effect.
func Effects() []Effect {
	return []Effect{EffectReadOnly, EffectAnalysis, EffectPreviewWrite, EffectWrite, EffectAdmin}
}
