package domain

import (
	"strings"
	"unicode/utf8"
)

// Clip shortens text to about limit bytes, at a character's edge, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// checkText refuses a field that the log could not keep as it is.
func checkText(field, text string, limit int) error {
	if len(text) > limit {
		return Errorf(ErrInvalid, "%s is longer than %d bytes", field, limit)
	}
	if !utf8.ValidString(text) {
		return Errorf(ErrInvalid, "%s is not valid UTF-8", field)
	}
	return nil
}
