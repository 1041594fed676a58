package config

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// maxUnixSeconds is in the year 5138. Read as seconds, a time in milliseconds would never grow stale.
const maxUnixSeconds = 1e11

// parseTime takes a space for the T, as RFC 3339 and YAML allow.
func parseTime(text string) (time.Time, error) {
	return time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1))
}

// datedBy reads an answer's own time from a field, which dots lead down to.
func datedBy(field string) func(json.RawMessage) (json.RawMessage, time.Time, error) {
	return func(answer json.RawMessage) (json.RawMessage, time.Time, error) {
		part := answer
		for name := range strings.SplitSeq(field, ".") {
			var object map[string]json.RawMessage
			if json.Unmarshal(part, &object) != nil || object[name] == nil {
				return nil, time.Time{}, fmt.Errorf("the answer has no field %s", field)
			}
			part = object[name]
		}
		text := strings.Trim(string(part), `"`)
		if at, err := parseTime(text); err == nil && at.Unix() >= 0 {
			return answer, at, nil
		}
		if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 && seconds < maxUnixSeconds {
			return answer, time.UnixMilli(int64(seconds * 1000)), nil
		}
		return nil, time.Time{}, fmt.Errorf("the field %s is %s, not a time since 1970 in RFC 3339 or in Unix seconds", field, quote(text))
	}
}
