package domain

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Spellings has, by argument, an expression for the one way to write it, so that a
// default or a letter case does not make one call into two.
type Spellings map[string]Expr[json.RawMessage]

// Normalize rewrites the call's arguments. On an error they are returned as they came.
func (s Spellings) Normalize(facts *Facts) (Arguments, error) {
	changes := make(map[string]any, len(s))
	for _, name := range slices.Sorted(maps.Keys(s)) {
		value, err := s[name].eval(facts)
		if err != nil {
			return facts.Arguments, fmt.Errorf("argument %s could not be normalized: %w", name, err)
		}
		if _, sent := facts.Arguments.fields[name]; sent || string(value) != "null" {
			changes[name] = value
		}
	}
	normal, err := facts.Arguments.with(changes)
	if err != nil || normal.digest == facts.Arguments.digest {
		return facts.Arguments, err
	}
	return normal, nil
}
