package httptool

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/writ-kernel/writ/domain"
)

// addQuery puts the arguments after the URL's own query, which stays as written.
func addQuery(target *url.URL, arguments json.RawMessage) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(arguments, &fields); err != nil {
		return errors.New("it is not an object")
	}
	fixed, added := target.Query(), url.Values{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		for own := range fixed {
			if overlaps(name, own) {
				return fmt.Errorf("the argument %q would override a parameter that the tool's URL fixes", domain.Clip(name, 80))
			}
		}
		added[name] = parameters(fields[name])
	}
	query := added.Encode()
	if target.RawQuery != "" && query != "" {
		query = "&" + query
	}
	target.RawQuery += query
	return nil
}

// overlaps reports whether a server could take two names for one. Many read a[b]
// as a part of a, some ignore case, and PHP reads a dot or a space as _.
func overlaps(a, b string) bool {
	a, b = foldName(a), foldName(b)
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

var separators = strings.NewReplacer(".", "_", " ", "_")

func foldName(name string) string {
	return separators.Replace(strings.ToUpper(strings.ToLower(strings.TrimSpace(name)))) + "["
}

// parameters gives none for null, one for each item of an array, and else one.
func parameters(value json.RawMessage) []string {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return []string{parameter(value)}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = parameter(item)
	}
	return texts
}

// parameter gives a string's content, and the exact JSON text of anything else.
func parameter(value json.RawMessage) string {
	var text string
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}
