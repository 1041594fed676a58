package httptool

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/writ-kernel/writ/domain"
)

var placeholder = regexp.MustCompile(`\{([\w-]+)\}`)

// escapePlaceholders keeps the URL parser from giving up the path's own escapes on meeting a brace.
func escapePlaceholders(address string) string {
	return placeholder.ReplaceAllString(address, "%7B${1}%7D")
}

func checkPlaceholders(address string, target *url.URL, path map[string]domain.Expr[json.RawMessage]) error {
	for _, match := range placeholder.FindAllStringSubmatch(address, -1) {
		switch {
		case strings.Count(target.Path, match[0]) != strings.Count(address, match[0]):
			return fmt.Errorf("url has %s outside its path, which is the only part that can have one; see request.query", match[0])
		case path[match[1]] == nil:
			return fmt.Errorf("url has %s, which request.path does not give", match[0])
		}
	}
	for name := range path {
		if !strings.Contains(address, "{"+name+"}") {
			return fmt.Errorf("request.path gives %s, and url has no {%[1]s}", name)
		}
	}
	return nil
}

// fillPath works on RawPath, where a placeholder keeps its braces until it is filled, so no value can pass for one.
func fillPath(target *url.URL, name string, value json.RawMessage) (err error) {
	segments := []json.RawMessage{value}
	if value[0] == '[' {
		if err := json.Unmarshal(value, &segments); err != nil || len(segments) == 0 {
			return errors.New("the list of segments is empty")
		}
	}
	escaped := make([]string, len(segments))
	for i, segment := range segments {
		if escaped[i], err = escapeSegment(segment); err != nil {
			return err
		}
	}
	target.RawPath = strings.ReplaceAll(target.RawPath, "{"+name+"}", strings.Join(escaped, "/"))
	target.Path, err = url.PathUnescape(target.RawPath)
	return err
}

// escapeSegment refuses what escaping cannot make safe, since many servers decode a path before they split it.
func escapeSegment(value json.RawMessage) (string, error) {
	text := parameter(value)
	stem, _, _ := strings.Cut(text, ";")
	switch {
	case !isScalar(value):
		return "", errors.New("a segment must be a string or a number")
	case strings.Trim(stem, ". ") == "":
		return "", errors.New("a segment cannot be empty, or only dots")
	case strings.ContainsAny(text, `/\`) || strings.ContainsFunc(text, unicode.IsControl):
		return "", errors.New("a segment cannot hold a slash, a backslash or a control character")
	default:
		// PathEscape would leave a colon, with which some APIs name another method.
		return strings.ReplaceAll(url.QueryEscape(text), "+", "%20"), nil
	}
}

// openPath puts the braces of the placeholders back into the escaped path.
func openPath(target *url.URL, path map[string]domain.Expr[json.RawMessage]) {
	target.RawPath = target.EscapedPath()
	for name := range path {
		target.RawPath = strings.ReplaceAll(target.RawPath, "%7B"+name+"%7D", "{"+name+"}")
	}
}
