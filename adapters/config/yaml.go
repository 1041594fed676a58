package config

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/writ-kernel/writ/domain"
)

const (
	maxFileBytes = 1 << 20
	quotingHint  = `put a value in quotes if it starts with one of ! * & " ' [ { or holds ": ", or inside {…} a comma or bracket`
)

var tabIndent = regexp.MustCompile(`^ *\t\s*[^\s#]`)

// parseYAML gives the file's one document, or nil after adding a problem.
func parseYAML(data []byte, p *problems) *node {
	text, ok := cleanText(data, p)
	if !ok {
		return nil
	}
	// The lexer drops a tag that ends the text.
	tokens := lexer.Tokenize(strings.TrimSuffix(text, "\n") + "\n")
	if !checkScalars(tokens, p) || !checkSize(tokens, p) || !checkOneDocument(tokens, p) {
		return nil
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		line, cause := 1, err.Error()
		if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
			line, cause = syntax.GetToken().Position.Line, syntax.GetMessage()
		}
		p.add(line, "broken YAML: %s; check the indentation, and %s", domain.Clip(cause, 200), quotingHint)
		return nil
	}
	for _, document := range file.Docs {
		if document.Body != nil && document.Body.Type() != ast.DirectiveType {
			return buildTree(document.Body, p)
		}
	}
	p.add(1, "the config is empty; the shortest one is \"version: 1\"")
	return nil
}

func cleanText(data []byte, p *problems) (string, bool) {
	if len(data) > maxFileBytes {
		p.add(1, "the file is larger than 1 MiB")
		return "", false
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		p.add(1, "%v", err)
		return "", false
	}
	text := string(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			p.add(i+1, "this is not UTF-8 text; save the file as UTF-8")
			return "", false
		}
		if tabIndent.MatchString(line) {
			p.add(i+1, "a tab indents this line; YAML allows only spaces there")
			return "", false
		}
	}
	return text, true
}

func lineOf(source ast.Node) int { return source.GetToken().Position.Line }
