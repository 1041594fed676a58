package config

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/writ-kernel/writ/domain"
)

func (r *reader) key(e entry, t *tool) {
	// A key that depended on the moment would make each resubmission a new call.
	key := expression(r, e, r.scope("a key", "labels", "inputs", "result", "content", "now").Name)
	t.Key, t.key, t.KeyedByArguments = key.Eval, key.Source, !slices.Contains(key.Variables, "call")
}

// keyPattern must match the whole key.
func (r *reader) keyPattern(e entry) *regexp.Regexp {
	text := r.text(e)
	if _, err := regexp.Compile(text); err != nil {
		r.add(e.line, "key_pattern: %v", err)
		return nil
	}
	pattern, err := regexp.Compile(`^(?:` + text + `)$`)
	if err != nil {
		r.add(e.line, "key_pattern: %v", err)
	}
	return pattern
}

func (r *reader) normalize(e entry, t *tool) {
	scope := r.scope("normalize", "labels", "inputs", "result", "content", "now", "tool", "principal", "call")
	t.Normalize, t.spellings = domain.Spellings{}, map[string]string{}
	r.each(e, func(e entry) {
		spelling := expression[json.RawMessage](r, e, scope.JSON)
		t.Normalize[e.name], t.spellings[e.name] = spelling.Eval, spelling.Source
	})
}

// keySource is what the log remembers of a tool's key. It takes in the spelling of
// each argument that the key may read, since a change there reopens keys too.
func (t *tool) keySource() string {
	source := t.key
	for _, name := range slices.Sorted(maps.Keys(t.spellings)) {
		if strings.Contains(t.key, name) {
			source += " with " + name + " as " + t.spellings[name]
		}
	}
	return source
}
