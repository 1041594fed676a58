package config

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/writ-kernel/writ/domain"
)

// keys has a reader for each key that a mapping may hold.
type keys map[string]func(entry)

// present has the line of each key that a mapping does hold.
type present map[string]int

func (p present) has(key string) bool { return p[key] != 0 }

// object reads a mapping whose keys are fixed. It gives nil for anything else.
func (r *reader) object(e entry, known keys) present { return r.objectInOrder(e, known) }

// objectInOrder reads some keys first, wherever they stand, since the others depend on them.
func (r *reader) objectInOrder(e entry, known keys, first ...string) present {
	if !r.isMapping(e) {
		return nil
	}
	found := present{}
	turn := func(e entry) int {
		if i := slices.Index(first, e.name); i >= 0 {
			return i
		}
		return len(first)
	}
	for _, child := range slices.SortedStableFunc(slices.Values(e.node.entries), func(a, b entry) int { return turn(a) - turn(b) }) {
		read, ok := known[child.name]
		if !ok {
			r.add(child.line, "unknown key %s in %s; %s", quote(child.name), e.name, suggest(child.name, slices.Sorted(maps.Keys(known))))
			continue
		}
		found[child.name] = child.line
		read(child)
	}
	return found
}

// each reads a mapping whose keys are the user's own names.
func (r *reader) each(e entry, read func(entry)) {
	if r.isMapping(e) {
		for _, child := range e.node.entries {
			read(child)
		}
	}
}

// items reads a list of mappings, such as rules.
func (r *reader) items(e entry, noun string, read func(entry)) {
	if e.node.kind != kindList && e.node.kind != kindNull {
		r.add(e.line, "%s must be a list, not %s; start each %s with \"- \"", e.name, e.node.kind, noun)
	}
	for _, item := range e.node.items {
		read(entry{"a " + noun, item.line, item})
	}
}

// isMapping takes a key with nothing under it for an empty mapping.
func (r *reader) isMapping(e entry) bool {
	if e.node.kind != kindMapping && e.node.kind != kindNull {
		r.add(e.line, "%s must be a mapping, not %s", e.name, e.node.kind)
		return false
	}
	return true
}

// list takes one scalar for a list of one.
func (r *reader) list(e entry) []entry {
	switch e.node.kind {
	case kindMapping, kindNull:
		r.add(e.line, "%s must be a list, not %s", e.name, e.node.kind)
		return nil
	case kindList:
		items := make([]entry, len(e.node.items))
		for i, item := range e.node.items {
			items[i] = entry{"an item of " + e.name, item.line, item}
		}
		return items
	default:
		return []entry{e}
	}
}

func (r *reader) filledList(e entry, otherwise string) []entry {
	if e.node.kind == kindList && len(e.node.items) == 0 {
		r.add(e.line, "%s is an empty list; %s", e.name, otherwise)
	}
	return r.list(e)
}

// filled refuses a mapping with nothing in it.
func (r *reader) filled(e entry) entry {
	if e.node.kind == kindNull || e.node.kind == kindMapping && len(e.node.entries) == 0 {
		r.add(e.line, "%s is empty", e.name)
	}
	return e
}

// forbid refuses keys that would have no effect where they are.
func (r *reader) forbid(found present, why string, names ...string) {
	for _, name := range names {
		if found.has(name) {
			r.add(found[name], "%s %s", name, why)
		}
	}
}

// jsonObject writes a mapping as JSON, in its own order and with its own digits.
func (r *reader) jsonObject(e entry) json.RawMessage {
	if e.node.kind != kindMapping {
		r.add(e.line, "%s must be a mapping, not %s", e.name, e.node.kind)
		return nil
	}
	return r.jsonValue(e)
}

func (r *reader) jsonValue(e entry) json.RawMessage {
	value := r.appendJSON(nil, e.node)
	if _, err := domain.ParseJSON(value, domain.MaxNesting); err != nil {
		r.add(e.line, "%s: %v", e.name, err)
		return nil
	}
	return value
}

func (r *reader) appendJSON(out []byte, n *node) []byte {
	switch n.kind {
	case kindMapping:
		out = append(out, '{')
		for _, child := range n.entries {
			out = append(append(out, marshal(child.name)...), ':')
			out = append(r.appendJSON(out, child.node), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case kindList:
		out = append(out, '[')
		for _, item := range n.items {
			out = append(r.appendJSON(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case kindNumber:
		if _, err := domain.ParseDecimal(n.text); err != nil {
			r.add(n.line, "%v; write a number like 1000 or 0.5, and text in quotes", err)
			return append(out, '0')
		}
		return append(out, n.text...)
	case kindBool:
		return append(out, strings.ToLower(n.text)...)
	case kindText:
		return append(out, marshal(n.text)...)
	default:
		return append(out, "null"...)
	}
}

// marshal leaves <, > and & readable. It is given only what cannot fail.
func marshal(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
