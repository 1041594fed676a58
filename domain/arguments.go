package domain

import (
	"bytes"
	"encoding/json"
	"strings"
)

// MaxRequestBytes bounds a request, and so a call's arguments.
const MaxRequestBytes = 4 << 20

// Arguments are a call's arguments, read once so that rules, approvers and the
// tool all see the same values.
type Arguments struct {
	raw    json.RawMessage
	fields map[string]any
	digest Digest
}

// ParseArguments reads a JSON object. Nothing, or null, is an empty one.
func ParseArguments(data []byte) (Arguments, error) {
	if len(data) > MaxRequestBytes {
		return Arguments{}, Errorf(ErrInvalid, "arguments: larger than %d bytes", MaxRequestBytes)
	}
	if data = bytes.TrimSpace(data); len(data) == 0 || string(data) == "null" {
		data = []byte("{}")
	}
	value, err := ParseJSON(data, MaxNesting)
	if err != nil {
		return Arguments{}, Errorf(ErrInvalid, "arguments: %v", err)
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return Arguments{}, Errorf(ErrInvalid, "arguments: must be a JSON object")
	}
	if err := CheckNamesDiffer(fields); err != nil {
		return Arguments{}, Errorf(ErrInvalid, "arguments: %v", err)
	}
	canonical := appendCanonical(make([]byte, 0, len(data)), fields)
	return Arguments{raw: compact(data), fields: fields, digest: DigestOf(canonical)}, nil
}

// CheckNamesDiffer refuses names that differ only in case, which many JSON
// readers take for one name.
func CheckNamesDiffer(fields map[string]any) error {
	seen := make(map[string]string, len(fields))
	for name := range fields {
		folded := strings.ToLower(strings.ToUpper(name))
		if other, clash := seen[folded]; clash {
			return Errorf(ErrInvalid, "the names %q and %q differ only in case", Clip(min(name, other), 80), Clip(max(name, other), 80))
		}
		seen[folded] = name
	}
	return nil
}

// JSON returns the arguments as they were sent, without white space.
func (a Arguments) JSON() json.RawMessage { return a.raw }

// Fields returns the values, with numbers as json.Number. Callers must not change them.
func (a Arguments) Fields() map[string]any { return a.fields }

// Digest is the same for arguments that differ only in order, space, escapes or
// the spelling of numbers.
func (a Arguments) Digest() Digest { return a.digest }
