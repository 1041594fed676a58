package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
)

// visible spells out, as JSON would, each character that a terminal would obey
// or hide: controls, line breaks, and those that are invisible or change direction.
func visible(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			shown.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return shown.String()
}

// visibleLines is visible for text whose line breaks are Writ's own.
func visibleLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = visible(line)
	}
	return strings.Join(lines, "\n")
}

func printJSON[T any](out io.Writer, value T) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(out, visibleLines(text.String()))
	return err
}

// fieldList prints names and values in two columns, leaving out empty values.
type fieldList struct{ out io.Writer }

const (
	fieldIndent = "             "
	// Longer JSON is laid out over lines, unless its indentation could outgrow it many times.
	maxInlineJSON, maxIndentedJSON = 80, 64 << 10
)

func (f fieldList) add(name, value string) { f.addLines(name, visible(value)) }

func (f fieldList) addJSON(name string, value json.RawMessage) {
	var indented bytes.Buffer
	if len(value) <= maxInlineJSON || len(value) > maxIndentedJSON || json.Indent(&indented, value, fieldIndent, "  ") != nil {
		f.add(name, string(value))
		return
	}
	f.addLines(name, visibleLines(indented.String()))
}

func (f fieldList) addLines(name, value string) {
	if value != "" {
		fmt.Fprintf(f.out, "%-*s%s\n", len(fieldIndent), name, value)
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func localTime(at time.Time) string { return at.Local().Format(time.DateTime) }

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes text for a command that the user may paste into a shell.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
