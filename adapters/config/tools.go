package config

import (
	"encoding/json"
	"regexp"

	"github.com/writ-kernel/writ/adapters/internal/schema"
	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

type tool struct {
	// Tool has all but the actuator, which needs the environment.
	commands.Tool
	line  int
	lines present
	// key and target are the expressions in their one spelling.
	key, target string
	destination
}

// isOverlay reports whether the entry only adjusts a tool that an MCP server offers.
func (t *tool) isOverlay() bool { return !t.lines.has("http") && !t.lines.has("command") }

// kind is that of the tool's actuator.
func (t *tool) kind() string {
	switch {
	case t.isOverlay():
		return "mcp"
	case t.lines.has("command"):
		return "command"
	default:
		return "http"
	}
}

// tool gives nil for a name with no entry.
func (c *Config) tool(name string) *tool {
	for i := range c.tools {
		if c.tools[i].Name == name {
			return &c.tools[i]
		}
	}
	return nil
}

var toolName = regexp.MustCompile(`^[\w.-]{1,128}$`)

func (r *reader) tool(e entry) {
	t := tool{Tool: commands.Tool{Name: e.name}, line: e.line}
	if !toolName.MatchString(t.Name) {
		r.add(e.line, "the tool name %s must be 1 to 128 letters, digits, _, - or .", quote(t.Name))
	}
	e.name = "tool " + quote(t.Name)
	t.lines = r.object(e, keys{
		"description":   func(e entry) { t.Description = r.prose(e) },
		"version":       func(e entry) { t.Version = r.name(e) },
		"effect":        func(e entry) { t.Effect = r.effect(e) },
		"http":          func(e entry) { t.endpoint, _ = r.http(e) },
		"command":       func(e entry) { t.program.argv = r.argv(e) },
		"env":           func(e entry) { t.program.env = r.env(e) },
		"dir":           func(e entry) { t.program.dir = r.text(e) },
		"timeout":       func(e entry) { t.Timeout = r.duration(e) },
		"max_output":    func(e entry) { t.MaxOutput = r.size(e) },
		"key":           func(e entry) { t.Key, t.key = r.key(e) },
		"schema":        func(e entry) { t.Schema, t.Validate = r.schema(e) },
		"retry_blocked": func(e entry) { t.RetryBlocked = r.boolean(e) },
		"on_approve":    func(e entry) { t.Terms.Redeem = r.choice(e, "run", "redeem") == "redeem" },
		"may_shrink":    func(e entry) { t.Terms.MayShrink = r.words(e) },
		"requires":      func(e entry) { t.Terms.NeedsPermit, t.Terms.NeedsGrant = r.requires(e) },
		"target":        func(e entry) { t.Terms.Target, t.target = r.target(e) },
	})
	if t.lines == nil {
		return
	}
	if t.lines.has("http") && t.lines.has("command") {
		r.add(e.line, "%s has both http and command; keep one", e.name)
	}
	if !t.lines.has("command") {
		r.forbid(t.lines, "is only for a tool with a command", "env", "dir")
	}
	r.config.tools = append(r.config.tools, t)
}

func (r *reader) key(e entry) (domain.Expr[string], string) {
	// A key that depended on the moment would make each resubmission a new call.
	key := expression(r, e, r.scope("a key", "labels", "inputs", "result", "content", "now").Name)
	return key.Eval, key.Source
}

func (r *reader) target(e entry) (domain.Expr[string], string) {
	target := expression(r, e, r.scope("a target", "labels", "inputs", "result", "content").Name)
	return target.Eval, target.Source
}

func (r *reader) requires(e entry) (permit, grant bool) {
	for _, item := range r.list(e) {
		required := r.choice(item, "permit", "grant")
		permit, grant = permit || required == "permit", grant || required == "grant"
	}
	return permit, grant
}

func (r *reader) words(e entry) (words []string) {
	for _, item := range r.list(e) {
		words = append(words, r.word(item))
	}
	return words
}

func (r *reader) schema(e entry) (json.RawMessage, func(domain.Arguments) error) {
	document := r.jsonObject(e)
	if document == nil {
		return nil, nil
	}
	validate, err := schema.Compile(document)
	if err != nil {
		r.add(e.line, "schema: %v", err)
	}
	return document, validate
}

func (r *reader) requireServersForOverlays() {
	for _, t := range r.config.tools {
		if t.isOverlay() && len(r.config.servers) == 0 {
			r.add(t.line, "tool %s needs http or command, since there are no servers that could offer it", quote(t.Name))
		}
	}
}
